export { Broker, waitForBroker } from './broker';
export { type Bus, createNoResponderError, createReplicaLostError } from './bus';
export { BusClient } from './bus-client';
export {
  API_ERROR,
  DATA_LOSS_REPORT_MS,
  findStream,
  isApiError,
  isNoRespondersError,
  isPermissionError,
  isStreamPossiblyMissing,
  retryDuringElection,
  withReplicas,
} from './jetstream';
export { loadBroker } from './load-broker';
export { connectToNats } from './nats-connection';
export { Responder } from './responder';
export type { Replica, ServiceRegistry } from './service-registry';
export {
  type AnnouncedTool,
  type Announcement,
  GATEWAYS_SUBJECT,
  getAuditSubject,
  getInboxPrefix,
} from './wire';
