import { enforceLimit, type Limits } from '@groundwork/config';
import type { HealthCheck, Input, Output, searchTools } from '@groundwork/contracts';
import { type Corpus, type Searchable, SearchIndex } from '@groundwork/search';
import type { Tool } from '@modelcontextprotocol/server';

/** Full-text search over the exposed tools. Returns only tools that the caller may use. */
export class ToolSearch {
  private readonly index = new SearchIndex();
  private readonly corpora = new WeakMap<readonly Tool[], Corpus>();

  async search(
    tools: readonly Tool[],
    allowed: readonly Tool[],
    { query, limit }: Input<typeof searchTools>,
    limits: Limits,
    failedChecks: () => readonly HealthCheck[],
  ): Promise<Output<typeof searchTools>> {
    enforceLimit(limits, 'queryCharacters', query.length);
    const corpus = this.corpora.get(tools) ?? createCorpus(tools);
    this.corpora.set(tools, corpus);

    const { hits } = await this.index.search(corpus, query);
    const byName = new Map(allowed.map((tool) => [tool.name, tool]));
    const found = [...new Set([query, ...hits.map((hit) => hit.key)])]
      .flatMap((name) => byName.get(name) ?? [])
      .slice(0, limit);
    return {
      tools: found.map(({ name, description = '', annotations, inputSchema }) => ({
        name,
        description,
        readOnly: annotations?.readOnlyHint ?? false,
        inputSchema,
      })),
      total: allowed.length,
      ...(found.length === 0 && { message: formatNoMatchMessage(failedChecks()) }),
    };
  }
}

function formatNoMatchMessage(failedChecks: readonly HealthCheck[]): string {
  const causes = failedChecks
    .slice(0, 3)
    .map(({ name, detail, suggestion = '' }) => `${name}: ${detail} ${suggestion}`);
  return causes.length > 0
    ? `No tool matches, perhaps because of this. ${causes.join(' ')}`
    : 'No tool matches. Try other words.';
}

function createCorpus(tools: readonly Tool[]): Corpus {
  const searchables = new Map(tools.map((tool) => [tool.name, toSearchable(tool)]));
  return {
    versions: new Map([...searchables].map(([name, searchable]) => [name, JSON.stringify(searchable)])),
    read: (name) => searchables.get(name) ?? toSearchable({ name, inputSchema: { type: 'object' } }),
  };
}

function toSearchable({ name, title, annotations, description = '', inputSchema }: Tool): Searchable {
  return {
    name,
    title: title ?? annotations?.title ?? '',
    group: '',
    summary: description.split(/\.\s|\n/, 1).join(''),
    outline: Object.keys(inputSchema.properties ?? {}),
    passages: [{ startLine: 1, endLine: 1, text: description }],
  };
}
