export { UNAVAILABLE_TOOL } from './audited-call';
export {
  BEHIND_GATEWAY,
  getCatalogBlockReason,
  getEntryBlockReason,
  SELF_BLOCK_REASON,
} from './blocked-servers';
export { ConnectionPool } from './connection-pool';
export { ExposedNames, matchesServerPrefix } from './exposed-names';
export { PendingRequest } from './pending-request';
export { createPolicyError, evaluateToolPolicy, formatAllowSuggestion } from './policy';
export type {
  ConnectionOptions,
  PromptsAndResources,
  UpstreamCatalog,
  UpstreamConnection,
  UpstreamProvider,
  UpstreamRequest,
} from './provider';
export { RemoteSharedUpstreams } from './remote-shared-upstreams';
export {
  acceptsLogin,
  type HttpTransportConfig,
  maskSecrets,
  type ServerDefinition,
  type StdioTransportConfig,
} from './server-definition';
export type { FoundServers, ServerRole, ServerSource } from './server-source';
export { callToolWithSchema } from './typed-call';
export { type ToolCall, Upstream } from './upstream';
export {
  type PrivateUpstreamHandle,
  type ReadOnlyTool,
  type SharedUpstreamHandle,
  UpstreamClient,
  type UpstreamHandle,
} from './upstream-client';
export {
  createCredentialError,
  createOversizedError,
  getRpcError,
  LEGACY_NOT_FOUND,
  SERVER_STOPPED,
  toUpstreamError,
  UpstreamError,
  wrapRpcError,
} from './upstream-error';
export { checkUpstreamHealth } from './upstream-health';
export { UpstreamOwner } from './upstream-owner';
export type { UpstreamSet } from './upstream-set';
