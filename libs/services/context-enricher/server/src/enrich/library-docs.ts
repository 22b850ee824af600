import type { CallRequest } from '@groundwork/calls';
import { type ErrorPayload, GroundworkError } from '@groundwork/contracts';
import { tryParseJson } from '@groundwork/json';
import { callToolWithSchema, type UpstreamHandle } from '@groundwork/upstreams/core';
import * as z from 'zod';
import { chooseLibrary } from './choose-library';
import type { Dependency } from './dependency';

export const NO_CONTEXT7: ErrorPayload = {
  code: 'NOT_CONFIGURED',
  message: 'Context7 is not configured, so there are only links to the packages.',
  suggestion: 'Set MCP_CONTEXT7_API_KEY or MCP_CONTEXT7_URL.',
};

export async function fetchLibraryDocs(
  context7: UpstreamHandle,
  dependency: Dependency,
  topic: string,
  request: CallRequest,
): Promise<{ libraryId: string; docs: string }> {
  const { name, ecosystem } = dependency;
  const callTool = (tool: string, input: Record<string, string>): Promise<string> =>
    callToolWithSchema(
      context7,
      { name: tool, arguments: input, reply: z.string(), recognizeError },
      request,
    );
  const createNoDocsError = (reason: string): GroundworkError =>
    new GroundworkError({
      code: 'UPSTREAM_FAILED',
      message: `Context7 ${reason}.`,
      suggestion: "Read the package's page.",
    });

  const listing = await callTool('resolve-library-id', {
    libraryName: name,
    query: `${ecosystem} package ${name}: ${topic}`,
  });
  const libraryId = chooseLibrary(listing, dependency);
  if (libraryId === undefined) throw createNoDocsError(`knows no library called ${name}`);
  const docs = await callTool('query-docs', { libraryId, query: topic });
  // Neither is marked as an error: the server's not-found text, and the backend's JSON while it is still indexing.
  if (!docs.trim() || docs.startsWith('Documentation not found') || tryParseJson(docs) !== undefined)
    throw createNoDocsError(`has no docs for ${name} yet`);
  return { libraryId, docs };
}

/** The server reports its backend's status only as text, and uses the backend's message instead when there is one. */
function recognizeError(text: string): ErrorPayload | undefined {
  if (/rate.limit|quota/i.test(text))
    return {
      code: 'RATE_LIMITED',
      message: "Context7's quota is used up.",
      suggestion: 'Try again later, or set MCP_CONTEXT7_API_KEY to a key with a higher limit.',
    };
  if (/\bAPI key\b/i.test(text))
    return {
      code: 'AUTH_FAILED',
      message: 'Context7 rejected the key.',
      suggestion: 'Check MCP_CONTEXT7_API_KEY.',
    };
  if (/^(Error (searching libraries|fetching library context)|Request failed with status 5)/.test(text))
    return {
      code: 'SERVICE_UNAVAILABLE',
      message: "Context7's server got no answer from its backend.",
      suggestion: 'Try again later. If the server runs on this machine, check the network and HTTPS_PROXY.',
    };
  return undefined;
}
