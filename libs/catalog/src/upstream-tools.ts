import { createForbiddenError, getPermissions } from '@groundwork/access';
import type { CallPipeline, CallRequest, Operation } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { type Envelope, GroundworkError, type Permission } from '@groundwork/contracts';
import {
  type ExposedNames,
  matchesServerPrefix,
  type ToolCall,
  UNAVAILABLE_TOOL,
  type Upstream,
  type UpstreamSet,
} from '@groundwork/upstreams/core';
import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { createUpstreamOperation } from './upstream-operation';

export const UNKNOWN_TOOL = 'unknown_tool';

interface Route {
  readonly upstream: Upstream;
  readonly tool: Tool;
  readonly operation: Operation<ToolCall, CallToolResult>;
}

/** The shared upstream servers' tools, under their exposed names. */
export class UpstreamTools {
  /** Includes hidden tools and those of disconnected servers, so that a call to one gets a specific error. */
  private cachedRoutes: Map<string, Route> | undefined;
  private cachedListing: Tool[] | undefined;

  constructor(
    private readonly upstreams: UpstreamSet,
    private readonly pipeline: CallPipeline,
    private readonly settings: Settings,
    private readonly names: ExposedNames,
    private readonly onResult: (upstream: Upstream, result: CallToolResult) => CallToolResult,
  ) {
    upstreams.on('change', () => (this.cachedRoutes = this.cachedListing = undefined));
  }

  /** Returns the same array until an upstream changes. */
  list(): readonly Tool[] {
    return (this.cachedListing ??= [...this.routes]
      .filter(
        ([, { upstream, tool }]) =>
          upstream.supervisor.connection && upstream.evaluatePolicy(tool) === 'exposed',
      )
      .map(([name, { tool }]) => ({ ...tool, name })));
  }

  findUpstream(name: string): Upstream | undefined {
    return this.routes.get(name)?.upstream;
  }

  getPermission(name: string): Permission | undefined {
    return this.routes.get(name)?.operation.permission;
  }

  /** The names, exposed and original, of those tools of `upstream` that are not in `availableNames`. */
  listUnavailableNames(upstream: Upstream, availableNames: ReadonlySet<string>): string[] {
    return [...this.routes].flatMap(([name, route]) =>
      route.upstream === upstream && !availableNames.has(name) ? [name, route.tool.name] : [],
    );
  }

  findDefinition(name: string): Tool | undefined {
    return this.routes.get(name)?.tool;
  }

  /** Returns undefined for an unknown tool. A caller without permission for the name gets FORBIDDEN either way. */
  async call(call: ToolCall, request: CallRequest): Promise<Envelope<CallToolResult> | undefined> {
    const operation =
      this.routes.get(call.name)?.operation ?? (await this.discoverOperation(call.name, request));
    return operation && this.pipeline.run(operation, call, request);
  }

  private get routes(): Map<string, Route> {
    if (this.cachedRoutes) return this.cachedRoutes;
    const upstreams = this.upstreams.all;
    this.names.retainServers(upstreams.map(({ server }) => server.name));
    this.cachedRoutes = new Map();
    for (const upstream of upstreams) {
      for (const tool of upstream.supervisor.catalog?.tools.values() ?? []) {
        const name = this.names.assign(upstream.server.name, upstream.prefix, tool.name);
        this.cachedRoutes.set(name, {
          upstream,
          tool,
          operation: this.createOperation(name, upstream, tool),
        });
      }
    }
    return this.cachedRoutes;
  }

  private createOperation(name: string, upstream: Upstream, tool: Tool): Route['operation'] {
    return createUpstreamOperation<ToolCall, CallToolResult>(this.settings.limits, {
      name,
      effect: tool.annotations?.readOnlyHint ? 'read' : 'write',
      permission: { tool: name, prefix: upstream.prefix },
      authorise: ({ caller }) =>
        upstream.enforcePolicy(tool, caller.local ? this.settings.configFile : undefined),
      send: async (call, request) =>
        this.onResult(upstream, await upstream.callTool({ ...call, name: tool.name }, request)),
      getOutcome: ({ isError }) => (isError ? 'UPSTREAM_FAILED' : 'success'),
    });
  }

  /** Starts and waits for only the servers that `name` could belong to, and none if the caller lacks permission for it. */
  private async discoverOperation(
    name: string,
    request: CallRequest,
  ): Promise<Route['operation'] | undefined> {
    const { caller } = request.origin;
    const permissions = getPermissions(caller, this.settings);
    await this.upstreams.load();
    const candidates = this.upstreams.all.filter(
      ({ prefix }) => matchesServerPrefix(prefix, name) && permissions.allows({ tool: name, prefix }),
    );
    const permission = { tool: name, prefix: candidates[0]?.prefix };
    if (!permissions.allows(permission))
      return this.createFailingOperation(
        UNKNOWN_TOOL,
        permission,
        createForbiddenError(name, caller, this.settings.access.rules),
      );
    const errors: unknown[] = [];
    const operation = await Promise.any(
      candidates.map(async (upstream) => {
        await upstream
          .waitUntilConnected(request)
          .catch((error: unknown) => upstream.prefix && errors.push(error));
        return (
          this.routes.get(name)?.operation ??
          Promise.reject(new Error(`${upstream.server.name} has no tool ${name}.`))
        );
      }),
    ).catch(() => undefined);
    if (operation) return operation;

    const problem = this.upstreams.problems.find(
      (each) => each.status !== 'ok' && matchesServerPrefix(each.name, name),
    );
    const [
      connectError = problem && createUnusableServerError(problem.name, problem.detail, problem.suggestion),
    ] = errors;
    return connectError instanceof Error
      ? this.createFailingOperation(UNAVAILABLE_TOOL, permission, connectError)
      : undefined;
  }

  /** `auditName` is a constant, since the requested name is arbitrary input. */
  private createFailingOperation(
    auditName: string,
    permission: Permission,
    connectError: Error,
  ): Route['operation'] {
    return createUpstreamOperation(this.settings.limits, {
      name: auditName,
      effect: 'read',
      permission,
      send: () => Promise.reject(connectError),
    });
  }
}

function createUnusableServerError(
  server: string,
  detail: string,
  suggestion = 'Run "groundwork doctor".',
): GroundworkError {
  return new GroundworkError({ code: 'NOT_CONFIGURED', message: `${server}: ${detail}`, suggestion });
}
