import type { Permission } from '@groundwork/contracts';
import { ExposedNames, type Upstream, type UpstreamSet } from '@groundwork/upstreams/core';
import type { Prompt } from '@modelcontextprotocol/server';

export interface PromptLocation {
  readonly upstream: Upstream;
  /** The server's original value, without a prefix or alias. */
  readonly name: string;
}

/** The prompts of the servers behind the gateway, named as their tools are. */
export class UpstreamPrompts {
  private readonly names = new ExposedNames();

  constructor(private readonly upstreams: UpstreamSet) {}

  /** Each prompt under its exposed name, with the permission that it needs. */
  list(): { prompt: Prompt; permission: Permission }[] {
    return this.listRoutes().map(({ name, upstream, prompt }) => ({
      prompt: { ...prompt, name },
      permission: { tool: name, prefix: upstream.prefix },
    }));
  }

  locate(exposedName: string): PromptLocation | undefined {
    const route = this.listRoutes().find(({ name }) => name === exposedName);
    return route && { upstream: route.upstream, name: route.prompt.name };
  }

  private listRoutes(): { name: string; upstream: Upstream; prompt: Prompt }[] {
    return this.upstreams.connected.flatMap(({ upstream, catalog }) =>
      catalog.prompts.map((prompt) => ({
        name: this.names.assign(upstream.server.name, upstream.prefix, prompt.name),
        upstream,
        prompt,
      })),
    );
  }
}
