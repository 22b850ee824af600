export { keepExactNumbers, wrapExactMessages } from './exact-http';
export { getInputBacklog } from './input-backlog';
export { mapSchemas } from './json-schema';
export { mcpProvider } from './mcp-provider';
export { restoreBody, restoreMessage, roundBody, roundMessage } from './sdk-numbers';
export { type ConnectionTest, testConnection } from './test-connection';
