import type { CallRequest } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import type { ModelTool } from '@groundwork/model';
import { maskSecrets } from '@groundwork/secrets';
import type { Logger } from '@groundwork/telemetry';
import type { ReadOnlyTool, UpstreamClient } from '@groundwork/upstreams/core';
import type { CallToolResult } from '@modelcontextprotocol/client';
import * as z from 'zod';

const MAX_RESULT_LENGTH = 20_000;
const ToolArguments = z.record(z.string(), z.unknown()).catch({});

/**
 * Lists the upstream tools matching `patterns` that a run's model may call. Each call is authorized and audited as
 * the caller's. An unreachable gateway, like an unreachable server, contributes no tools.
 */
export async function listUpstreamTools(
  upstreams: UpstreamClient,
  patterns: readonly string[],
  request: CallRequest,
  log: Logger,
): Promise<ModelTool[]> {
  if (patterns.length === 0) return [];
  try {
    return (await upstreams.listReadOnlyTools(patterns, request)).map((tool) => toModelTool(tool, request));
  } catch (error) {
    request.signal?.throwIfAborted();
    if (!(error instanceof GroundworkError) || error.code !== 'SERVICE_UNAVAILABLE') throw error;
    log.warn({ suggestion: error.suggestion }, `The run continues without runs.tools. ${error.message}`);
    return [];
  }
}

function toModelTool(tool: ReadOnlyTool, request: CallRequest): ModelTool {
  return {
    name: tool.exposedName,
    description: tool.description ?? '',
    inputSchema: tool.inputSchema,
    async call(input) {
      const text = await tool.call(ToolArguments.parse(input), request).then(extractText, getErrorMessage);
      return maskSecrets(text, { end: Math.min(text.length, MAX_RESULT_LENGTH) });
    },
  };
}

function getErrorMessage(error: unknown): string {
  if (error instanceof GroundworkError) return error.message;
  throw error;
}

function extractText({ content, structuredContent }: CallToolResult): string {
  const texts = content.flatMap((block) => {
    if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
    return block.type === 'text' ? block.text : [];
  });
  return texts.length > 0
    ? texts.join('\n')
    : JSON.stringify(structuredContent ?? 'The result holds no text.');
}
