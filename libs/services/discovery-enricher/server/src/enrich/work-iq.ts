import { type CallRequest, withTimeout } from '@groundwork/calls';
import type { ErrorPayload } from '@groundwork/contracts';
import { tryParseJson } from '@groundwork/json';
import { truncateText } from '@groundwork/text';
import {
  callToolWithSchema,
  type PrivateUpstreamHandle,
  type UpstreamClient,
} from '@groundwork/upstreams/core';
import * as z from 'zod';
import type { Settings } from '../settings';
import { getWorkIqTransportConfig } from './work-iq-process';

/** One tool, under its current and former names. The other tools can send mail, delete, and accept the licence. */
const QUERY_TOOL_NAMES = ['ask', 'ask_work_iq'];
const MAX_RESPONSE_LENGTH = 6000;

const NonEmptyText = z.string().trim().min(1);
const QueryResult = z.union([
  z.object({ response: NonEmptyText }).transform(({ response }) => response),
  // Its documentation does not say that a request to accept the licence sets `isError`.
  NonEmptyText.refine((text) => tryParseJson(text) === undefined && !/accept.eula/i.test(text)),
]);

/** Work IQ's MCP server, which starts with the first question. */
export class WorkIq {
  private readonly upstream: PrivateUpstreamHandle;
  private readonly timeoutSeconds: number;

  constructor(settings: Settings, upstreams: UpstreamClient) {
    this.timeoutSeconds = settings.discovery.workiq.timeoutSeconds;
    const server = {
      name: 'Work IQ',
      transport: getWorkIqTransportConfig(settings),
      secrets: [],
      enabledTools: QUERY_TOOL_NAMES,
    };
    this.upstream = upstreams.openPrivateServer(server, {
      prefix: 'workiq',
      allow: QUERY_TOOL_NAMES,
      timeoutSeconds: this.timeoutSeconds + 1,
    });
  }

  /** The request omits `elicit`, so a licence form from the server is declined. */
  query(question: string, { origin, signal }: CallRequest): Promise<string> {
    const timeout = {
      name: 'Work IQ',
      seconds: this.timeoutSeconds,
      setting: 'discovery.workiq.timeoutSeconds',
    };
    return withTimeout(timeout, { origin, signal }, async (request) => {
      const toolNames = await this.upstream.listToolNames(request);
      const name = QUERY_TOOL_NAMES.find((toolName) => toolNames.includes(toolName)) ?? 'ask';
      const call = { name, arguments: { question }, reply: QueryResult, recognizeError };
      return truncateText(await callToolWithSchema(this.upstream, call, request), MAX_RESPONSE_LENGTH);
    });
  }

  close(): Promise<void> {
    return this.upstream.close();
  }
}

function recognizeError(text: string): ErrorPayload | undefined {
  if (/\beula\b|accept.eula|licen[cs]e (agreement|terms)/i.test(text)) {
    return {
      code: 'NOT_CONFIGURED',
      message: "Work IQ's licence has not been accepted, and Groundwork accepts it for nobody.",
      suggestion: 'A user can read the licence, and accept it with "workiq accept-eula".',
    };
  }
  const retryAfterSeconds = /retryAfterSeconds\D{1,4}(\d+)/.exec(text)?.[1];
  return retryAfterSeconds === undefined
    ? undefined
    : {
        code: 'RATE_LIMITED',
        message: 'Work IQ is throttling requests.',
        suggestion: `Try again in ${retryAfterSeconds} s.`,
      };
}
