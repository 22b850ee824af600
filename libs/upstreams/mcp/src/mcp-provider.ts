import type { UpstreamProvider } from '@groundwork/upstreams/core';

const MCP_TRANSPORTS: readonly string[] = ['stdio', 'http', 'sse'];

/** The MCP SDK is loaded by the first connection, so that start-up does not wait for it. */
export const mcpProvider: UpstreamProvider = {
  supportsServer: ({ transport }) => MCP_TRANSPORTS.includes(transport.type),
  openConnection: async (options) => (await import('./mcp-connection')).McpConnection.open(options),
};
