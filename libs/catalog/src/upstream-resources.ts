import type { Permissions } from '@groundwork/access';
import type { Permission } from '@groundwork/contracts';
import { matchesSegments } from '@groundwork/text';
import type { Upstream, UpstreamSet } from '@groundwork/upstreams/core';
import type { CallToolResult, Resource, ResourceTemplateType } from '@modelcontextprotocol/server';

const ALIAS_PREFIX = 'groundwork://servers/';
const BUILT_IN_SCHEMES = /^(groundwork|agents):/i;
const MAX_LINKED_URIS = 10_000;

export interface ResourceLocation {
  readonly upstream: Upstream;
  /** The server's original value, without a prefix or alias. */
  readonly uri: string;
}

/**
 * The resources of the servers behind the gateway. A URI stays as it is, because results and prompts refer
 * to it. Only one that is already taken gets an alias, which names its server.
 */
export class UpstreamResources {
  private listedUris: Map<string, Upstream> | undefined;
  /** URIs that a server has linked to without listing them. */
  private readonly linkedUris = new Map<string, Upstream>();

  constructor(private readonly upstreams: UpstreamSet) {
    upstreams.on('change', () => (this.listedUris = undefined));
  }

  list(permissions: Permissions): Resource[] {
    return this.listReadableServers(permissions).flatMap(({ upstream, catalog }) =>
      catalog.resources.map((resource) => ({ ...resource, uri: this.getExposedUri(upstream, resource.uri) })),
    );
  }

  listTemplates(permissions: Permissions): ResourceTemplateType[] {
    return this.listReadableServers(permissions).flatMap(({ upstream, catalog }) =>
      catalog.templates.map((template) => ({
        ...template,
        uriTemplate: this.getExposedUri(upstream, template.uriTemplate),
      })),
    );
  }

  /** Takes a URI or a URI template. */
  locate(uri: string): ResourceLocation | undefined {
    const aliased = this.upstreams.all.find((upstream) => uri.startsWith(getAliasPrefix(upstream)));
    if (aliased) return { upstream: aliased, uri: uri.slice(getAliasPrefix(aliased).length) };
    const upstream = this.findOwner(uri);
    return upstream && { upstream, uri };
  }

  getExposedUri(upstream: Upstream, uri: string): string {
    return BUILT_IN_SCHEMES.test(uri) || (this.findOwner(uri) ?? upstream) !== upstream
      ? getAliasPrefix(upstream) + uri
      : uri;
  }

  /** Rewrites each resource link in `result` so that reading it routes to `upstream`. */
  rewriteResourceLinks(upstream: Upstream, result: CallToolResult): CallToolResult {
    // `result` comes from the server unvalidated.
    const { content } = result as { content?: ({ type?: unknown; uri?: unknown } | null)[] };
    if (!Array.isArray(content) || !upstream.supervisor.catalog?.hasResources) return result;
    for (const block of content) {
      if (block?.type !== 'resource_link' || typeof block.uri !== 'string') continue;
      if (!this.findOwner(block.uri)) this.recordLink(block.uri, upstream);
      block.uri = this.getExposedUri(upstream, block.uri);
    }
    return result;
  }

  private listReadableServers(permissions: Permissions): UpstreamSet['connected'] {
    return this.upstreams.connected.filter(({ upstream }) =>
      permissions.allows(getResourcePermission(upstream)),
    );
  }

  private findOwner(uri: string): Upstream | undefined {
    const upstreams = this.upstreams.all;
    // Built from the last server to the first, so that the first to list a URI owns it.
    this.listedUris ??= new Map(
      upstreams.toReversed().flatMap((upstream) => {
        const { resources = [], templates = [] } = upstream.supervisor.catalog ?? {};
        return [...resources.map((entry) => entry.uri), ...templates.map((entry) => entry.uriTemplate)].map(
          (entry) => [entry, upstream] as const,
        );
      }),
    );
    const linkingUpstream = upstreams.find((upstream) => upstream === this.linkedUris.get(uri));
    return this.listedUris.get(uri) ?? linkingUpstream ?? findTemplateOwner(upstreams, uri);
  }

  private recordLink(uri: string, upstream: Upstream): void {
    const [oldest] = this.linkedUris.keys();
    if (oldest !== undefined && this.linkedUris.size >= MAX_LINKED_URIS) this.linkedUris.delete(oldest);
    this.linkedUris.set(uri, upstream);
  }
}

/** Access rules treat a server's resources as one more of its tools, so `github_*` covers them. */
export function getResourcePermission({ prefix, server }: Upstream): Permission {
  const name = prefix || server.name;
  return { tool: `${name}_resources`, prefix: name };
}

function getAliasPrefix({ server }: Upstream): string {
  return `${ALIAS_PREFIX}${encodeURIComponent(server.name)}/`;
}

/** Of the templates whose fixed parts all occur in the URI, in order, the one with the most fixed text wins. */
function findTemplateOwner(upstreams: readonly Upstream[], uri: string): Upstream | undefined {
  let best: { upstream: Upstream; fixed: number } | undefined;
  for (const upstream of upstreams) {
    for (const { uriTemplate } of upstream.supervisor.catalog?.templates ?? []) {
      const parts = uriTemplate.split(/\{[^}]*\}/);
      const literalLength = parts.join('').length;
      if (literalLength > (best?.fixed ?? 0) && matchesSegments(uri, parts))
        best = { upstream, fixed: literalLength };
    }
  }
  return best?.upstream;
}
