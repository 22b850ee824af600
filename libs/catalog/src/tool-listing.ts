import {
  callTool,
  type Envelope,
  listBuiltInTools,
  searchTools,
  type Service,
  toListing,
} from '@groundwork/contracts';
import type { CallToolResult, Tool as ListedTool } from '@modelcontextprotocol/server';

/** The built-in tools as `tools/list` returns them. They are JSON, so the build can precompute them. */
export interface ToolListings {
  readonly builtIn: readonly ListedTool[];
  /** `search_tools` and `call_tool`, by the strongest effect among the tools that `call_tool` can run. */
  readonly lazy: Readonly<Record<'read' | 'destructive', readonly ListedTool[]>>;
}

export function createToolListings(services: readonly Service[]): ToolListings {
  return {
    builtIn: listBuiltInTools(services)
      .filter((tool) => tool !== searchTools)
      .map(toListing),
    lazy: { read: createLazyListings('read'), destructive: createLazyListings('destructive') },
  };
}

function createLazyListings(effect: 'read' | 'destructive'): ListedTool[] {
  // `call_tool` returns the result of another tool, so it has no output schema.
  const { outputSchema, ...callToolListing } = toListing({ ...callTool, effect });
  return [toListing(searchTools), callToolListing];
}

/** Some clients show the model only the structure, and others only the text. */
export function toToolResult(envelope: Envelope): CallToolResult {
  return {
    content: [{ type: 'text', text: JSON.stringify(envelope) }],
    structuredContent: envelope,
    ...(!envelope.success && { isError: true }),
  };
}
