export { CONTEXT7_NOT_CONFIGURED } from './context7';
export { findServers } from './find-servers';
export { CLIENT_NAMES, type ClientName, type Scope, SCOPES } from './mcp-files/client-names';
export {
  getClaudeSettingsFiles,
  getDefaultScope,
  listProjectServerFiles,
  locateServerFile,
} from './mcp-files/locations';
export { formatServer, readContent, readServers, saveServer, type ServerFile } from './mcp-files/server-file';
export { getValueAtPath, isSameValue, isTable, type Table } from './mcp-files/syntax';
export { type DefinedServer, defineServer } from './server-files/define-server';
export { describeServer } from './server-files/describe-server';
export { type ListedServer, listServers, listSourceServers } from './server-files/listed-servers';
export {
  listMovedServers,
  type MovedServer,
  removeMovedServer,
  saveMovedServer,
} from './server-files/moved-servers';
export { TrustStore } from './server-files/trust-store';
export { getExclusionReason, isSameServer } from './server-files/usable-servers';
export { configuredServers } from './server-source';
