import { getPermissions } from '@groundwork/access';
import type { CallPipeline, CallRequest } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { matchesPattern } from '@groundwork/text';
import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { runAuditedCall, UNAVAILABLE_TOOL } from './audited-call';
import { type ExposedNames, matchesServerPrefix } from './exposed-names';
import { createPolicyError } from './policy';
import type { ReadOnlyToolInfo, ServerSelector, SharedServerInfo, SharedUpstreams } from './shared-upstreams';
import type { ToolCall, Upstream } from './upstream';
import type { UpstreamSet } from './upstream-set';

/**
 * Serves services' calls from this process's `UpstreamSet`. Lookups reread the files, so that a new `deny` or a
 * revoked trust applies to the next call, also in a process that watches no file.
 */
export class LocalSharedUpstreams implements SharedUpstreams {
  /** Random, because a hash of a definition would let a service guess the credentials in it. */
  private readonly definitionIds = new WeakMap<Upstream, string>();

  constructor(
    private readonly upstreams: UpstreamSet,
    private readonly toolNames: ExposedNames,
    private readonly pipeline: CallPipeline,
    private readonly settings: Settings,
  ) {}

  async findServer(selector: ServerSelector): Promise<SharedServerInfo | undefined> {
    await this.upstreams.refresh();
    const upstream = await this.selectUpstream(selector);
    if (!upstream) return undefined;
    const definitionId = this.definitionIds.get(upstream) ?? crypto.randomUUID();
    this.definitionIds.set(upstream, definitionId);
    return { name: upstream.server.name, revision: JSON.stringify([definitionId, upstream.policy]) };
  }

  async callTool(selector: ServerSelector, call: ToolCall, request: CallRequest): Promise<CallToolResult> {
    await this.upstreams.load();
    const upstream = await this.requireUpstream(selector, request);
    const name = this.getExposedName(upstream, call.name);
    return runAuditedCall(this.pipeline, upstream, call, request, { name, permission: undefined });
  }

  /** Starts only the servers that a pattern could match. A server that fails to connect contributes no tools. */
  async listReadOnlyTools(patterns: readonly string[], request: CallRequest): Promise<ReadOnlyToolInfo[]> {
    const literalPrefixes = patterns.map((pattern) => pattern.replace(/\*.*/, ''));
    await this.upstreams.refresh();
    const candidates = this.upstreams.all.filter(({ prefix }) =>
      literalPrefixes.some((literal) => prefix.startsWith(literal) || matchesServerPrefix(prefix, literal)),
    );
    await Promise.allSettled(candidates.map((upstream) => upstream.waitUntilConnected(request)));

    const permissions = getPermissions(request.origin.caller, this.settings);
    return this.upstreams.connected.flatMap(({ upstream, catalog }) =>
      [...catalog.tools.values()].flatMap((tool) => {
        const { name, description, inputSchema } = tool;
        const exposedName = this.getExposedName(upstream, name);
        const isListed =
          isReadOnly(tool) &&
          upstream.evaluatePolicy(tool) === 'exposed' &&
          patterns.some((pattern) => matchesPattern(pattern, exposedName)) &&
          permissions.allows({ tool: exposedName, prefix: upstream.prefix });
        const serverName = upstream.server.name;
        return isListed ? { serverName, exposedName, name, description, inputSchema } : [];
      }),
    );
  }

  async callReadOnlyTool(serverName: string, call: ToolCall, request: CallRequest): Promise<CallToolResult> {
    await this.upstreams.refresh();
    const upstream = await this.requireUpstream({ name: serverName }, request);
    const name = this.getExposedName(upstream, call.name);
    return runAuditedCall(this.pipeline, upstream, call, request, {
      name,
      permission: { tool: name, prefix: upstream.prefix },
      checkTool(tool) {
        if (!isReadOnly(tool)) throw createPolicyError(serverName, tool.name, 'not read-only');
      },
    });
  }

  private getExposedName({ server, prefix }: Upstream, toolName: string): string {
    return this.toolNames.assign(server.name, prefix, toolName);
  }

  private async selectUpstream(selector: ServerSelector): Promise<Upstream | undefined> {
    return 'role' in selector
      ? this.upstreams.findByRole(selector.role)
      : this.upstreams.findByName(selector.name);
  }

  private async requireUpstream(selector: ServerSelector, { origin }: CallRequest): Promise<Upstream> {
    const upstream = await this.selectUpstream(selector);
    if (upstream) return upstream;
    const error = new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `The server "${'role' in selector ? selector.role : selector.name}" is no longer configured or trusted.`,
      suggestion: 'Continue without its tools.',
    });
    this.pipeline.recordRejection(UNAVAILABLE_TOOL, origin, error);
    throw error;
  }
}

/** `allow` exposes a write tool only to an agent that a user supervises, so it does not count here. */
function isReadOnly(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint === true;
}
