import { EventEmitter } from 'node:events';
import { getPermissions, GuardedPipeline } from '@groundwork/access';
import { type Broker, loadBroker } from '@groundwork/bus';
import {
  type Call,
  type Caller,
  type CallPipeline,
  type CallRequest,
  createContractOperation,
  LOCAL_USER,
  type RequestContext,
} from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import {
  callTool,
  type Contract,
  createMeta,
  type Envelope,
  getHealth,
  GroundworkError,
  type HealthCheck,
  type Input,
  listBuiltInTools,
  readAudit,
  searchTools,
} from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import { configuredServers, CONTEXT7_NOT_CONFIGURED } from '@groundwork/upstreams/config';
import {
  getRpcError,
  matchesServerPrefix,
  type ToolCall,
  UpstreamOwner,
  type UpstreamSet,
} from '@groundwork/upstreams/core';
import { mcpProvider } from '@groundwork/upstreams/mcp';
import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { CatalogContent } from './catalog-content';
import type { CatalogRegistry } from './catalog-registry';
import { checkHealth, type ComponentCheck } from './health';
import { logConfigChecks } from './log-config-checks';
import { Plugins } from './plugins';
import { checkRulePatterns } from './rule-warnings';
import { ServiceRoutes } from './service-routes';
import { toToolResult } from './tool-listing';
import { ToolLists } from './tool-lists';
import type { ToolSearch } from './tool-search';
import { findUnusedPolicies } from './unused-policies';
import { UpstreamResources } from './upstream-resources';
import { UNKNOWN_TOOL, UpstreamTools } from './upstream-tools';

export type ListName = 'tools' | 'prompts' | 'resources';

/** All tools, resources and prompts, shared by the gateway and the CLI. */
export class Catalog extends EventEmitter<{ listChanged: [ListName]; resourceUpdated: [string] }> {
  readonly pipeline: CallPipeline;
  readonly content: CatalogContent;
  readonly upstreams: UpstreamSet;
  /** Set by `serve`, if there is a broker. It resolves once NATS is connected, or with `undefined` if the catalog closes first. */
  broker: Promise<Broker | undefined> | undefined;

  private readonly builtInTools: ReadonlyMap<string, Contract>;
  private readonly reservedNames: string[];
  private readonly calls: GuardedPipeline;
  private readonly routes: ServiceRoutes;
  private readonly plugins: Plugins;
  private readonly lists: ToolLists;
  private readonly upstreamOwner: UpstreamOwner;
  private readonly upstreamTools: UpstreamTools;
  private readonly upstreamResources: UpstreamResources;
  private readonly closing = new AbortController();
  private toolSearch: Promise<ToolSearch> | undefined;

  constructor(
    readonly settings: Settings,
    private readonly log: Logger,
    registry: CatalogRegistry,
  ) {
    super();
    const tools = listBuiltInTools(settings.services);
    this.builtInTools = new Map(tools.map((tool) => [tool.name, tool]));
    this.reservedNames = [...this.builtInTools.keys(), callTool.name];
    // Every connected client listens.
    this.setMaxListeners(0);
    this.calls = new GuardedPipeline('gateway', settings, log);
    const pipeline = (this.pipeline = this.calls.pipeline);
    this.upstreamOwner = new UpstreamOwner(
      {
        providers: [mcpProvider],
        source: configuredServers,
        pipeline: pipeline,
        reservedNames: this.reservedNames,
      },
      settings,
      log,
    );
    const upstreams = (this.upstreams = this.upstreamOwner.servers);
    this.routes = new ServiceRoutes(pipeline, settings, log, registry, this.upstreamOwner.client);
    this.plugins = new Plugins(upstreams, tools, settings.limits, (name) => this.findOwner(name), log);
    this.upstreamResources = new UpstreamResources(upstreams);
    this.upstreamTools = new UpstreamTools(
      upstreams,
      pipeline,
      settings,
      this.upstreamOwner.toolNames,
      (upstream, result) => this.upstreamResources.rewriteResourceLinks(upstream, result),
    );
    this.lists = new ToolLists(upstreams, this.upstreamTools, this.plugins, settings, registry.toolListings);
    this.content = new CatalogContent(
      this.routes.client,
      upstreams,
      this.upstreamResources,
      pipeline,
      settings,
    );
  }

  /** For a gateway: keeps the upstreams and NATS connected, and emits events when the lists change. */
  serve({ sharesUpstreams }: { sharesUpstreams: boolean }): void {
    const resources = (): unknown => this.upstreamResources.list(getPermissions(LOCAL_USER, this.settings));
    const computeFingerprints = (): Record<ListName, string> => ({
      tools: JSON.stringify(this.lists.added),
      prompts: JSON.stringify(this.content.listPrompts(LOCAL_USER)),
      resources: JSON.stringify([resources(), this.content.listTemplates(LOCAL_USER)]),
    });
    if (!this.settings.context7) this.log.info(CONTEXT7_NOT_CONFIGURED);
    this.upstreams.serve();
    if (sharesUpstreams) this.routes.onConnect = (broker) => this.upstreamOwner.serveOnNats(broker);
    this.upstreams.on('resourceUpdated', (upstream, uri) =>
      this.emit('resourceUpdated', this.upstreamResources.getExposedUri(upstream, uri)),
    );
    if (this.settings.natsUrl !== undefined) this.broker = this.waitForBroker();
    void this.startUp().then(() => {
      let current = computeFingerprints();
      const compare = (): void => {
        const previous = current;
        current = computeFingerprints();
        for (const list of ['tools', 'prompts', 'resources'] as const)
          if (current[list] !== previous[list]) this.emit('listChanged', list);
      };
      this.upstreams.on('change', compare);
      this.plugins.on('change', compare);
      logConfigChecks(() => this.checkConfig(), [this.upstreams, this.plugins], this.log);
    });
  }

  /** The lists and the instructions are complete once this has resolved. Calls need not wait for it. */
  async startUp(): Promise<void> {
    await Promise.all([this.upstreams.startUp(), this.findPlugins()]);
  }

  getInstructions(caller: Caller): string {
    return this.lists.getInstructions(caller);
  }

  listTools(caller: Caller): Tool[] {
    return this.lists.listTools(caller);
  }

  getOutputSchema(name: string): Tool['outputSchema'] {
    return this.upstreamTools.findDefinition(name)?.outputSchema;
  }

  /** Throws where MCP requires a protocol error: for an unknown tool, unless `isRelayed`, and for an upstream's RPC error. */
  async callTool(call: ToolCall, request: CallRequest, isRelayed = false): Promise<CallToolResult> {
    const tool = this.builtInTools.get(call.name);
    if (tool) return toToolResult(await this.callBuiltInTool(tool, call.arguments, request));

    const inner = call.name === callTool.name ? callTool.input.strict().safeParse(call.arguments).data : call;
    if (!inner) return toToolResult(await this.callBuiltInTool(callTool, call.arguments, request));
    if (inner !== call) return this.callTool({ ...inner, _meta: call._meta }, request, true);

    if (!this.upstreamTools.findUpstream(call.name)) {
      if (!this.plugins.findOperation(call.name)) await this.findPlugins();
      const plugin = this.plugins.findOperation(call.name);
      if (plugin) return toToolResult(await this.pipeline.run(plugin, call.arguments, request));
    }

    const { origin } = request;
    const envelope =
      (await this.upstreamTools.call(call, request)) ?? this.rejectUnknownTool(call, origin, isRelayed);
    if (envelope.success) return envelope.data;
    if (getRpcError(envelope.error)) throw new GroundworkError(envelope.error);
    if (
      envelope.error.code === 'FORBIDDEN' &&
      !getPermissions(origin.caller, this.settings).allows(this.lists.getPermission(call.name))
    )
      envelope.error.message += this.lists.formatSuggestions(origin.caller, call.name);
    // As structured content, the envelope would break the tool's own output schema.
    const { structuredContent, ...result } = toToolResult(envelope);
    return result;
  }

  /** Records a call that a front end rejected. An unknown `name` is kept out of the audit log and the metrics. */
  recordRejection(name: unknown, origin: RequestContext, rejection: GroundworkError): void {
    const isKnown =
      typeof name === 'string' &&
      (this.builtInTools.has(name) ||
        (this.upstreamTools.findUpstream(name) ?? this.plugins.findOperation(name)));
    this.pipeline.recordRejection(isKnown ? name : UNKNOWN_TOOL, origin, rejection);
  }

  /** Throws when calls cannot reach the services. */
  ping(): Promise<void> {
    return this.routes.ping();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.closing.abort();
    await this.upstreamOwner.drain();
    await Promise.all([this.routes.close(), this.upstreamOwner.close()]);
    await this.calls.close();
  }

  private rejectUnknownTool({ name }: ToolCall, origin: RequestContext, isRelayed: boolean): Envelope<never> {
    const started = performance.now();
    const unknown = this.lists.createUnknownToolError(origin.caller, name);
    this.pipeline.recordRejection(UNKNOWN_TOOL, origin, unknown);
    if (!isRelayed) throw unknown;
    return { success: false, error: unknown.toPayload(), meta: createMeta(started) };
  }

  private async waitForBroker(): Promise<Broker | undefined> {
    const { waitForBroker } = await loadBroker();
    const broker = await waitForBroker(async () => this.routes.broker(), this.log, this.closing.signal).catch(
      (error: unknown) => {
        this.log.error({ err: error }, 'NATS cannot be used');
        return undefined;
      },
    );
    void this.findPlugins();
    return broker;
  }

  /** Plugins require NATS. A connection error is ignored here, because a call to a service reports it. */
  private async findPlugins(): Promise<void> {
    const broker = this.closing.signal.aborted
      ? undefined
      : await this.routes.broker()?.catch(() => undefined);
    if (!broker) return;
    await this.upstreams.load();
    await this.plugins.join(broker);
  }

  /** Compares config.yaml with what the upstreams and plugins offer now. */
  private checkConfig(): ComponentCheck[] {
    const { lists, content, upstreams, plugins, settings } = this;
    const { rules } = settings.access;
    const externalPermissions =
      rules.length > 0
        ? [...lists.added.map(({ name }) => lists.getPermission(name)), ...content.listExternalPermissions()]
        : [];
    return [
      ...findUnusedPolicies(upstreams, plugins).map((check) => ({ component: 'upstream', ...check })),
      ...checkRulePatterns(settings, externalPermissions).map((check) => ({ component: 'access', ...check })),
    ];
  }

  private findOwner(name: string): string | undefined {
    if (this.reservedNames.includes(name)) return 'Groundwork';
    const upstream =
      this.upstreamTools.findUpstream(name) ??
      this.upstreams.all.find(({ prefix }) => prefix && matchesServerPrefix(prefix, name));
    return upstream && `the server ${upstream.server.name}`;
  }

  private callBuiltInTool(tool: Contract, input: unknown, request: CallRequest): Promise<Envelope> {
    const { limits } = this.settings;
    const { upstreams, plugins, lists, routes } = this;
    const runContract = <C extends Contract>(
      contract: C,
      handle: (input: Input<C>, call: Call) => Promise<unknown>,
    ): Promise<Envelope> =>
      this.pipeline.run(createContractOperation(contract, limits, handle), input, request);

    if (tool === getHealth) {
      return runContract(getHealth, async (_input, call) => {
        const broker = await routes.broker()?.catch(() => undefined);
        await upstreams.load();
        const checkConfig = (): ComponentCheck[] => this.checkConfig();
        return checkHealth(
          {
            settings: this.settings,
            auditLog: this.calls.auditLog,
            client: routes.client,
            upstreams,
            plugins,
            broker,
            checkConfig,
          },
          call,
        );
      });
    }
    if (tool === readAudit)
      return runContract(readAudit, (input, { signal }) => this.calls.auditLog.query(input, signal));
    if (tool !== searchTools) return routes.client.call(tool, input, request);

    const search = createContractOperation(searchTools, limits, async (input, { origin }) => {
      await this.startUp();
      const tools = await (this.toolSearch ??= import('./tool-search').then(
        ({ ToolSearch }) => new ToolSearch(),
      ));
      const failedChecks = (): HealthCheck[] =>
        origin.caller.local ? upstreams.checks.filter(({ status }) => status !== 'ok') : [];
      return tools.search(
        lists.added,
        lists.filterAllowed(origin.caller, lists.added),
        input,
        limits,
        failedChecks,
      );
    });
    // Anyone may search, and finds only their own tools.
    return this.pipeline.run({ ...search, permission: undefined }, input, request);
  }
}
