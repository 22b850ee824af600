import { GroundworkError } from '@groundwork/contracts';
import { type CallContext, SETTINGS, UPSTREAM_CLIENT } from '@groundwork/host';
import {
  callToolWithSchema,
  type PrivateUpstreamHandle,
  type UpstreamClient,
} from '@groundwork/upstreams/core';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import * as z from 'zod';
import { Account } from './account';
import { createBadTokenError, createRateLimitError, parseGitHubError, UnknownOutcomeError } from './errors';
import type { Settings } from './settings';
import { getTransportConfig } from './transport-config';

const WRITE_TOOLS = ['create_repository', 'push_files'];
const TOKEN_PATTERN = /^(gh[pous]_|github_pat_|[\da-f]{40}$)/;
const UpstreamErrorDetails = z.object({ cause: z.string(), retryAfterSeconds: z.number().optional() });

interface ServerCall<Reply> {
  readonly name: string;
  readonly arguments: Record<string, unknown>;
  readonly reply: z.ZodType<Reply>;
  /** Names the resource in a not-found error. */
  readonly subject: string;
}

/** GitHub's MCP server. The first call connects to it. */
@Injectable()
export class GitHubServer implements OnModuleDestroy {
  private upstream: PrivateUpstreamHandle | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(UPSTREAM_CLIENT) private readonly upstreams: UpstreamClient,
  ) {}

  async call<Reply>(
    { subject, ...call }: ServerCall<Reply>,
    { origin, signal }: CallContext,
  ): Promise<Reply> {
    const { settings } = this;
    const account = new Account(settings);
    this.upstream ??= this.upstreams.openPrivateServer(
      { name: 'GitHub', transport: getTransportConfig(account, settings), secrets: [account.token] },
      { prefix: 'github', allow: WRITE_TOOLS, timeoutSeconds: settings.github.timeoutSeconds },
    );
    try {
      const recognizeError = (text: string): ReturnType<typeof parseGitHubError> =>
        parseGitHubError(text, subject);
      return await callToolWithSchema(this.upstream, { ...call, recognizeError }, { origin, signal });
    } catch (error) {
      throw error instanceof GroundworkError ? toGitHubError(error, account) : error;
    }
  }

  async onModuleDestroy(): Promise<void> {
    await this.upstream?.close();
  }
}

/** Replaces the default suggestions, which refer to an MCP file entry that this server does not have. */
function toGitHubError(error: GroundworkError, account: Account): GroundworkError {
  const { code, suggestion, details } = error;
  const message = account.mask(error.message);
  const errorDetails = UpstreamErrorDetails.safeParse(details).data;
  switch (errorDetails?.cause) {
    case 'auth':
      return new GroundworkError(createBadTokenError("GitHub's MCP server rejected it, or misses a scope"));
    case 'rate_limit':
      return new GroundworkError(createRateLimitError(errorDetails.retryAfterSeconds));
    case 'timeout':
      return new UnknownOutcomeError('TIMEOUT', message);
    case 'connection_lost':
    case 'unavailable':
      return new UnknownOutcomeError('UPSTREAM_FAILED', message);
    case 'not_started':
      return new GroundworkError({
        code: 'NOT_CONFIGURED',
        message,
        suggestion: 'Install github-mcp-server, or set github.command or github.mcpUrl in config.yaml.',
      });
    case undefined:
      return new GroundworkError({ code, message, suggestion, ...(code === 'RATE_LIMITED' && { details }) });
    default:
      // The hosted server responds to a malformed token with a plain HTTP 400.
      return new GroundworkError(
        errorDetails?.cause === 'unknown' && !TOKEN_PATTERN.test(account.token)
          ? createBadTokenError('It does not have the form of a GitHub token')
          : { code, message, suggestion: 'Check the network, and the github settings in config.yaml.' },
      );
  }
}
