import { setTimeout as sleep } from 'node:timers/promises';
import { raceWithSignal } from '@groundwork/async';
import { type CallRequest, createCancelledError, formatTraceparent } from '@groundwork/calls';
import type { UpstreamPolicy } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import type { CallToolResult, Result, Tool } from '@modelcontextprotocol/client';
import { getBackoffMs } from './backoff';
import type { ConnectionLease } from './connection-pool';
import { removeServerPrefix } from './exposed-names';
import { PendingRequest } from './pending-request';
import { createPolicyError, evaluateToolPolicy, type PolicyDecision } from './policy';
import type { UpstreamConnection, UpstreamRequest } from './provider';
import type { ServerDefinition } from './server-definition';
import type { Supervisor } from './supervisor';
import { UpstreamError } from './upstream-error';

const DEFAULT_TIMEOUT_SECONDS = 60;

export interface ToolCall {
  readonly name: string;
  readonly arguments?: Record<string, unknown>;
  readonly _meta?: Record<string, unknown>;
}

/** A pooled connection with a policy and retries. The first call, or `supervisor.connect`, starts the server. */
export class Upstream {
  readonly server: ServerDefinition;
  readonly supervisor: Supervisor;

  constructor(
    private readonly lease: ConnectionLease,
    public policy: UpstreamPolicy,
  ) {
    this.supervisor = lease.supervisor;
    this.server = lease.supervisor.options.server;
  }

  get timeoutSeconds(): number {
    return this.policy.timeoutSeconds ?? this.server.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  }

  get prefix(): string {
    return this.policy.prefix ?? this.server.name;
  }

  evaluatePolicy(tool: Tool, deny: readonly string[] = this.policy.deny): PolicyDecision {
    const { server, policy, prefix } = this;
    if (deny.length === 0) return evaluateToolPolicy(tool, server, policy);
    // A `deny` pattern that uses the tool's prefixed name must match too, or the policy would fail open.
    const unprefixed = deny.map((pattern) => removeServerPrefix(pattern, server.name, prefix, tool.name));
    return evaluateToolPolicy(tool, server, { ...policy, deny: [...deny, ...unprefixed] });
  }

  /** Throws FORBIDDEN unless the policy exposes `tool`. */
  enforcePolicy(tool: Tool, configFile?: string): void {
    const decision = this.evaluatePolicy(tool);
    if (decision !== 'exposed') throw createPolicyError(this.server.name, tool.name, decision, configFile);
  }

  /** Throws UPSTREAM_FAILED unless the latest catalog has the tool `name`. */
  requireTool(name: string): Tool {
    const tool = this.supervisor.catalog?.tools.get(name);
    if (tool) return tool;
    throw new GroundworkError({
      code: 'UPSTREAM_FAILED',
      message: `${this.server.name} has no tool "${name}".`,
      suggestion: 'List the tools again, and check the version of that server.',
    });
  }

  callTool(call: ToolCall, request: CallRequest): Promise<CallToolResult> {
    let tool: Tool | undefined;
    const send = (connection: UpstreamConnection): Promise<Result> => {
      // Looked up for each attempt, since a restarted server may have changed its tools.
      tool = this.requireTool(call.name);
      this.enforcePolicy(tool);
      return connection.sendRequest(
        {
          method: 'tools/call',
          params: { ...call, _meta: { ...call._meta, traceparent: formatTraceparent(request.origin) } },
        },
        request,
        this.timeoutSeconds,
        tool,
      );
    };
    return this.sendWithRetries(
      request,
      send,
      () => tool?.annotations?.readOnlyHint === true,
    ) as Promise<CallToolResult>;
  }

  /** Sends a request that has no side effects: `resources/read`, `prompts/get` or `completion/complete`. */
  sendReadRequest(message: UpstreamRequest, request: CallRequest): Promise<Result> {
    return this.sendWithRetries(
      request,
      (connection) => connection.sendRequest(message, request, this.timeoutSeconds),
      () => true,
    );
  }

  /** Connects if necessary, with the timeout and retries of a call. */
  async waitUntilConnected(request: CallRequest): Promise<void> {
    await this.sendWithRetries(
      request,
      () => Promise.resolve({}),
      () => true,
    );
  }

  close(): Promise<void> {
    return this.lease.release();
  }

  private async sendWithRetries(
    request: CallRequest,
    send: (connection: UpstreamConnection) => Promise<Result>,
    isReadOnly: () => boolean,
  ): Promise<Result> {
    for (let retryCount = 0; ; retryCount++) {
      if (request.signal?.aborted) throw createCancelledError();
      let connection = this.supervisor.connection;
      try {
        return await send((connection ??= await this.reconnect(request)));
      } catch (error) {
        if (!(error instanceof UpstreamError)) throw error;
        if (connection && error.retryInfo.fatal) this.supervisor.dropConnection(connection, error);
        const isSafeToRetry = isReadOnly() || error.retryInfo.unsent === true;
        const delayMs = getBackoffMs(retryCount, error);
        if (
          !error.transient ||
          !isSafeToRetry ||
          retryCount >= this.policy.retries ||
          delayMs > this.timeoutSeconds * 1000
        ) {
          throw error.toError(this.server, { mayHaveWritten: !isSafeToRetry && !error.isRejection });
        }
        this.supervisor.options.log.warn(
          { cause: error.kind, delayMs, traceId: request.origin.traceId },
          `Retrying. ${error.toError(this.server).message}`,
        );
        await this.waitWithTimeout(sleep(delayMs), request).catch(() => undefined);
      }
    }
  }

  private async reconnect(request: CallRequest): Promise<UpstreamConnection> {
    try {
      return await this.waitWithTimeout(this.supervisor.connect(), request);
    } catch (error) {
      throw error instanceof UpstreamError ? error.withRequest({ unsent: true }) : createCancelledError();
    }
  }

  private async waitWithTimeout<T>(promise: Promise<T>, request: CallRequest): Promise<T> {
    const pendingRequest = new PendingRequest(request, this.timeoutSeconds);
    try {
      return await raceWithSignal(promise, pendingRequest.signal);
    } finally {
      pendingRequest.dispose();
    }
  }
}
