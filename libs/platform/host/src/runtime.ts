import type { BusClient } from '@groundwork/bus';
import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import type { UpstreamClient } from '@groundwork/upstreams/core';

/** The dependencies that a process provides to the services that it hosts. */
export interface Runtime {
  readonly settings: Settings;
  readonly log: Logger;
  readonly client: BusClient;
  readonly upstreams: UpstreamClient;
}

/** Injects the process's `Settings`. */
export const SETTINGS = Symbol('Settings');
/** Injects the service's `Logger`. */
export const LOGGER = Symbol('Logger');
/** Injects the service's `Store`. */
export const STORE = Symbol('Store');
/** Injects a `ContractCallerFactory`. */
export const CONTRACT_CALLER_FACTORY = Symbol('ContractCallerFactory');
/** Injects the process's `CallPipeline`, to run an operation that has no contract on behalf of a caller. */
export const CALL_PIPELINE = Symbol('CallPipeline');
/** Injects the process's `UpstreamClient`. */
export const UPSTREAM_CLIENT = Symbol('UpstreamClient');
