import type { Settings } from '@groundwork/config';
import type { ServerDefinition } from '@groundwork/upstreams/core';

export const CONTEXT7_NOT_CONFIGURED =
  'Context7 is not configured. To add it, set MCP_CONTEXT7_API_KEY or MCP_CONTEXT7_URL.';

/** Undefined unless the user has configured Context7. */
export function getContext7Server({ context7 }: Pick<Settings, 'context7'>): ServerDefinition | undefined {
  if (!context7) return undefined;
  const { url, apiKey } = context7;
  return {
    name: 'context7',
    transport: { type: 'http', url, headers: apiKey ? { Authorization: `Bearer ${apiKey}` } : {} },
    secrets: apiKey ? [apiKey] : [],
  };
}

export function isContext7Server({ name, transport }: ServerDefinition): boolean {
  const target =
    transport.type === 'stdio' ? [transport.command, ...transport.args].join(' ') : transport.url;
  return name.toLowerCase() === 'context7' || /context7-mcp|\/\/mcp\.context7\.com\//.test(target);
}
