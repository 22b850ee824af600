import type { CallRequest } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import {
  callToolWithSchema,
  type SharedUpstreamHandle,
  type UpstreamClient,
  type UpstreamHandle,
} from '@groundwork/upstreams/core';
import * as z from 'zod';
import type { AzureTopic } from './azure-topics';

const GuidanceResult = z.object({ status: z.literal(200), results: z.array(z.string()).min(1) });

export async function requireAzureServer(
  upstreams: UpstreamClient,
  request: CallRequest,
): Promise<SharedUpstreamHandle> {
  const azure = await upstreams.findSharedServer({ role: 'azure-guidance' }, request);
  if (azure) return azure;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: "The notes concern Azure, but Azure's MCP server was not found.",
    suggestion: 'Install it with "npm install -g @azure/mcp", or add it to your MCP file.',
  });
}

export async function fetchAzureGuidance(
  azure: UpstreamHandle,
  { topic, tool, arguments: input }: AzureTopic,
  request: CallRequest,
): Promise<{ topic: string; text: string }> {
  const call = { name: tool, arguments: input, reply: GuidanceResult };
  const { results } = await callToolWithSchema(azure, call, request);
  return { topic, text: results.join('\n\n') };
}
