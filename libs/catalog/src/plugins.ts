import { EventEmitter } from 'node:events';
import type { AnnouncedTool, Broker, Replica } from '@groundwork/bus';
import type { Operation } from '@groundwork/calls';
import { getUpstreamPolicy, type Limits } from '@groundwork/config';
import type { HealthCheck, Tool } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import type { Logger } from '@groundwork/telemetry';
import { evaluateToolPolicy, formatAllowSuggestion, type UpstreamSet } from '@groundwork/upstreams/core';
import { createPluginOperation } from './plugin-operation';

interface Claim {
  readonly service: string;
  readonly tool: AnnouncedTool;
}

interface Route extends Claim {
  readonly operation: Operation;
}

/** The tools that services announce on NATS and that this gateway was not built with. */
export class Plugins extends EventEmitter<{ change: [] }> {
  /** The same array until something changes. */
  listed: readonly AnnouncedTool[] = [];
  /** Hidden tools and rejected names. */
  checks: readonly HealthCheck[] = [];
  /** The routes of a stopped service are kept, so that a call fails with SERVICE_UNAVAILABLE. */
  private readonly routes = new Map<string, Route>();
  private announcements: readonly Replica[] = [];
  private joined: Promise<void> | undefined;

  /** `findOwner` returns the built-in or upstream owner of a tool name. */
  constructor(
    private readonly upstreams: UpstreamSet,
    private readonly builtInTools: readonly Tool[],
    private readonly limits: Limits,
    private readonly findOwner: (name: string) => string | undefined,
    private readonly log: Logger,
  ) {
    super();
  }

  /** Resolves when the running services have announced their tools. */
  join(broker: Broker): Promise<void> {
    return (this.joined ??= broker.registry.discoverReplicas().then(() => {
      broker.registry.on('change', () => this.update(broker));
      this.upstreams.on('change', () => this.update(broker));
      this.update(broker);
    }));
  }

  get services(): string[] {
    return [...new Set([...this.routes.values()].map(({ service }) => service))];
  }

  /** Hidden tools are included. */
  get toolNames(): string[] {
    return [...this.routes.keys()];
  }

  findOperation(name: string): Operation | undefined {
    return this.routes.get(name)?.operation;
  }

  getInstructions(tools: readonly { name: string }[]): string[] {
    const services = new Set(tools.map(({ name }) => this.routes.get(name)?.service));
    return this.announcements.flatMap(({ service, instructions }) =>
      instructions &&
      services.has(service) &&
      !this.builtInTools.some((builtIn) => builtIn.service === service)
        ? instructions
        : [],
    );
  }

  private update({ registry: serviceRegistry, bus }: Broker): void {
    // During an upgrade a service's replicas differ, and the newest replica's announcement is used.
    this.announcements = [
      ...new Map(serviceRegistry.replicas.map((replica) => [replica.service, replica])).values(),
    ];
    const claims = this.announcements
      .flatMap(({ service, tools = [] }) => tools.map((tool) => ({ service, tool })))
      .filter(
        ({ service, tool }) =>
          !this.builtInTools.some((builtIn) => builtIn.name === tool.name && builtIn.service === service),
      );
    const checks: HealthCheck[] = [];
    const listed: AnnouncedTool[] = [];
    for (const claim of claims) {
      const { service, tool } = claim;
      const policy = getUpstreamPolicy(this.upstreams.policies, service);
      try {
        this.requireFreeName(claim, claims);
        this.routes.set(tool.name, {
          ...claim,
          operation: createPluginOperation(claim, policy, bus, this.limits),
        });
      } catch (error) {
        checks.push(createRejectedCheck(claim, getRootMessage(error)));
        continue;
      }
      const decision = evaluateToolPolicy(tool, {}, policy);
      if (decision === 'exposed') listed.push(tool);
      else checks.push(createHiddenCheck(claim, decision, this.upstreams.configFile));
    }
    for (const { name, detail, suggestion } of checks)
      if (!this.checks.some((previous) => previous.name === name && previous.detail === detail))
        this.log.warn({ service: name, suggestion }, detail);
    this.checks = checks;
    this.listed = listed.sort((a, b) => a.name.localeCompare(b.name));
    this.emit('change');
  }

  /** A service keeps a name that it already holds. If several services claim a new name, all are rejected. */
  private requireFreeName(claim: Claim, claims: readonly Claim[]): void {
    const { name } = claim.tool;
    const otherClaimant = claims.find((other) => other !== claim && other.tool.name === name)?.service;
    const isHolder = this.routes.get(name)?.service === claim.service && otherClaimant !== claim.service;
    const owner = this.findOwner(name) ?? (isHolder ? undefined : otherClaimant);
    if (owner !== undefined) throw new Error(`the name is taken by ${owner}`);
  }
}

function createRejectedCheck({ service, tool }: Claim, reason: string): HealthCheck {
  return {
    name: service,
    status: 'warning',
    detail: `The tool ${tool.name} was rejected: ${reason}.`,
    suggestion: 'Change what the service announces, as docs/writing-a-service.md describes.',
  };
}

function createHiddenCheck({ service, tool }: Claim, decision: string, configFile: string): HealthCheck {
  return {
    name: service,
    status: 'ok',
    detail: `The tool ${tool.name} is hidden, because it is ${decision}.`,
    ...(decision === 'not read-only' && {
      suggestion: formatAllowSuggestion(service, tool.name, configFile),
    }),
  };
}
