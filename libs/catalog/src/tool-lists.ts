import { getPermissions, isOperator } from '@groundwork/access';
import { type Caller, LOCAL_USER } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { GroundworkError, LAZY_INSTRUCTIONS, type Permission } from '@groundwork/contracts';
import { formatDidYouMean } from '@groundwork/text';
import type { UpstreamSet } from '@groundwork/upstreams/core';
import type { Tool } from '@modelcontextprotocol/server';
import { filterInstructions } from './filter-instructions';
import type { Plugins } from './plugins';
import type { ToolListings } from './tool-listing';
import type { UpstreamTools } from './upstream-tools';

/** Builds each caller's tool list and instructions from the tools that the caller may use. */
export class ToolLists {
  private joined: { readonly parts: readonly (readonly Tool[])[]; readonly all: readonly Tool[] } | undefined;

  constructor(
    private readonly upstreams: UpstreamSet,
    private readonly upstreamTools: UpstreamTools,
    private readonly plugins: Plugins,
    private readonly settings: Settings,
    private readonly listings: ToolListings,
  ) {}

  /** The plugins' and the upstreams' tools. It is the same array until something changes. */
  get added(): readonly Tool[] {
    const parts = [this.plugins.listed, this.upstreamTools.list()];
    if (!this.joined?.parts.every((part, index) => part === parts[index]))
      this.joined = { parts, all: parts.flat() };
    return this.joined.all;
  }

  filterAllowed(caller: Caller, tools: readonly Tool[]): readonly Tool[] {
    const permissions = getPermissions(caller, this.settings);
    return isOperator(caller)
      ? tools
      : tools.filter(({ name }) => permissions.allows(this.getPermission(name)));
  }

  getPermission(name: string): Permission {
    return (
      this.upstreamTools.getPermission(name) ?? this.plugins.findOperation(name)?.permission ?? { tool: name }
    );
  }

  listTools(caller: Caller): Tool[] {
    const builtIn = this.filterAllowed(getListingCaller(caller), this.listings.builtIn);
    const added = this.filterAllowed(caller, this.added);
    if (!this.isLazyFor(caller, added)) return [...builtIn, ...added];
    const effect = added.every(({ annotations }) => annotations?.readOnlyHint) ? 'read' : 'destructive';
    return [...builtIn, ...this.listings.lazy[effect]];
  }

  /** Suggests alternatives to `name`, from only the tools that `caller` may list. */
  formatSuggestions(caller: Caller, name: string): string {
    const requestedName = name.slice(0, 128);
    const names = this.filterAllowed(caller, [...this.listings.builtIn, ...this.added]).map(
      (tool) => tool.name,
    );
    const unprefixed = (listed: string): string => this.upstreamTools.findDefinition(listed)?.name ?? listed;
    const formatMatches = (matches: string[]): string =>
      matches.length > 0 ? ` Did you mean "${matches.slice(0, 3).join('" or "')}"?` : '';
    return (
      formatMatches(names.filter((listedName) => unprefixed(listedName) === requestedName)) ||
      formatDidYouMean(requestedName, names) ||
      formatMatches(names.filter((listedName) => formatDidYouMean(requestedName, [unprefixed(listedName)])))
    );
  }

  createUnknownToolError(caller: Caller, name: string): GroundworkError {
    const [badFile] = caller.local ? this.upstreams.invalidFileChecks : [];
    const howToFind = this.settings.gateway.lazyTools
      ? 'Find its name with search_tools, or "groundwork find-tools".'
      : 'List the tools for their names, as "groundwork tools" does.';
    return new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `There is no tool "${name.slice(0, 128)}".${this.formatSuggestions(caller, name)}`,
      suggestion: badFile
        ? `If it is another server's, this is why: ${badFile.detail} ${badFile.suggestion ?? ''}`
        : howToFind,
    });
  }

  getInstructions(caller: Caller): string {
    const permissions = getPermissions(getListingCaller(caller), this.settings);
    const added = this.filterAllowed(caller, this.added);
    const availableNames = new Set(
      [...this.filterAllowed(getListingCaller(caller), this.listings.builtIn), ...added].map(
        ({ name }) => name,
      ),
    );
    const unavailableNames = [
      ...[...this.listings.builtIn.map(({ name }) => name), ...this.plugins.toolNames].filter(
        (name) => !availableNames.has(name),
      ),
      ...this.settings.services.flatMap(({ resources }) =>
        resources.flatMap(({ uri, permission }) => (permissions.allows(permission) ? [] : uri)),
      ),
    ];
    const services = this.settings.services.filter(({ tools }) =>
      tools.some(({ name }) => availableNames.has(name)),
    );
    const builtIn = [
      ...services.map(({ instructions }) => instructions),
      ...this.plugins.getInstructions(added),
      ...(this.isLazyFor(caller, added) ? [LAZY_INSTRUCTIONS] : []),
      'A failed call says what to do next in error.suggestion.',
      'If tools keep failing, call get_health.',
    ];
    return [
      filterInstructions(builtIn.join('\n'), unavailableNames),
      ...this.getUpstreamInstructions(caller, availableNames),
    ].join('\n\n');
  }

  private getUpstreamInstructions(caller: Caller, availableNames: ReadonlySet<string>): string[] {
    const usable = new Set(availableNames.values().map((name) => this.upstreamTools.findUpstream(name)));
    return this.upstreams.connected.flatMap(({ upstream, catalog }) => {
      const { instructions = '', tools, prompts, resources, templates } = catalog;
      const hasOnlyTools = tools.size > 0 && prompts.length + resources.length + templates.length === 0;
      if (!usable.has(upstream) && (hasOnlyTools || !isOperator(caller))) return [];
      // The operator can expose a hidden tool, and is told how by a call to it.
      const text = isOperator(caller)
        ? instructions
        : filterInstructions(instructions, this.upstreamTools.listUnavailableNames(upstream, availableNames));
      const { server, prefix } = upstream;
      return text.trim()
        ? `From the server "${server.name}"${prefix && `, whose tools start with "${prefix}_"`}:\n${text}`
        : [];
    });
  }

  private isLazyFor(caller: Caller, added: readonly Tool[]): boolean {
    return this.settings.gateway.lazyTools && (added.length > 0 || isOperator(getListingCaller(caller)));
  }
}

/** A signed-out caller lists the built-in tools and prompts, which are public, so that a call can prompt a sign-in. */
export function getListingCaller(caller: Caller): Caller {
  return caller.refusal ? LOCAL_USER : caller;
}
