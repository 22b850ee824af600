export type { CallContract, ContractCallerFactory } from './contract-caller';
export { createUpstreamClient } from './create-upstream-client';
export { type CallContext, Handles } from './handles';
export { hostInProcess } from './host';
export { importControllers } from './import-controllers';
export { runService, runServiceApp } from './run-service';
export { CALL_PIPELINE, CONTRACT_CALLER_FACTORY, LOGGER, SETTINGS, STORE, UPSTREAM_CLIENT } from './runtime';
