export { AuditEvent, readAudit } from './audit';
export { listBuiltInTools } from './built-in-tools';
export { HostAsUrl, HttpUrl, isPrivateChannel, LOOPBACK_HOSTS, OneOrMany, Seconds } from './config-values';
export { type ConfigContext, defineConfig, type ServiceConfig } from './define-config';
export { type CanUseTool, definePrompt, type Prompt } from './define-prompt';
export { defineResource, defineResourceCollection, type Resource } from './define-resource';
export { defineService, getTool, getWorstStatus, HealthCheck, type Service } from './define-service';
export {
  type Arguments,
  type AuditOptions,
  type Contract,
  defineContract,
  defineTool,
  type Effect,
  type Input,
  type Metric,
  type Output,
  type Permission,
  type TimeoutClass,
  type Tool,
} from './define-tool';
export { createEnvelopeSchema, createMeta, Envelope } from './envelope';
export { ErrorCode, ErrorPayload } from './errors';
export { toFailedCheck } from './failed-check';
export { callTool, getHealth, LAZY_INSTRUCTIONS, searchTools } from './gateway';
export { GroundworkError } from './groundwork-error';
export { getResultBytes } from './result-bytes';
export { toListing } from './tool-listing';
export { VERSION } from './version';
