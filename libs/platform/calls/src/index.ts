export {
  type Call,
  Caller,
  type CallRequest,
  createRequestContext,
  type Elicit,
  type ElicitationRequest,
  type ElicitationResult,
  formatTraceparent,
  LOCAL_USER,
  Progress,
  RequestContext,
} from './call';
export { CallPipeline, type CallRecord, type Operation } from './call-pipeline';
export { requireConsent } from './consent';
export { createContractOperation, parseInput, unwrapEnvelope } from './contract-operation';
export { createCancelledError, createValidationError, toErrorPayload } from './errors';
export { withTimeout } from './with-timeout';
