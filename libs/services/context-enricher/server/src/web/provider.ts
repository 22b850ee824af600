import type { Call } from '@groundwork/calls';
import type { searchWeb, WebPage } from '@groundwork/context-enricher/contract';
import { GroundworkError, type Input } from '@groundwork/contracts';
import type { UpstreamClient } from '@groundwork/upstreams/core';
import type { Settings } from '../settings';

export type SearchRequest = Input<typeof searchWeb>;

export interface SearchResponse {
  readonly results: readonly WebPage[];
  readonly answer?: string;
}

/** Throws NOT_CONFIGURED if a setting is missing. Sends no request until the returned function is called. */
export type Provider = (
  settings: Settings,
  upstreams: UpstreamClient,
) => (search: SearchRequest, call: Call) => Promise<SearchResponse>;

export function requireSetting<T>(value: T | undefined, setting: string): T {
  if (value !== undefined) return value;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `The web search provider needs ${setting}.`,
    suggestion: `Set ${setting}.`,
  });
}

export function readApiKey({ variables }: Settings, variable: string): { variable: string; value: string } {
  return { variable, value: requireSetting(variables[variable], variable).trim() };
}

export function joinUrl(base: string, path: string, query: Record<string, string | undefined> = {}): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of Object.entries(query))
    if (value !== undefined) url.searchParams.set(name, value);
  return url;
}
