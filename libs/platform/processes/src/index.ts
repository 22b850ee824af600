export { AZURE_AUTH_VARIABLES, createProcessEnv, filterEnv, NETWORK_VARIABLES } from './process-env';
export { type ProcessOptions, type ProcessResult, runProcess } from './run-process';
export { createStopSignal, STOP_SIGNALS, waitForStopSignal } from './stop-signals';
