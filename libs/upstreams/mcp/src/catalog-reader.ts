import { setTimeout as sleep } from 'node:timers/promises';
import { isJsonObject, roundNumbers } from '@groundwork/json';
import type { Logger } from '@groundwork/telemetry';
import {
  createOversizedError,
  type PromptsAndResources,
  toUpstreamError,
  type UpstreamCatalog,
} from '@groundwork/upstreams/core';
import {
  type Client,
  isSpecType,
  type Prompt,
  type Resource,
  type ResourceTemplateType,
  type Tool,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import { repairTool } from './repair-tool';
import { restoreBody } from './sdk-numbers';

const MAX_PAGES = 1000;
const LIST_TIMEOUT_MS = 60_000;
/** How long the tools wait for the other lists. Listing a drive or a database can take minutes. */
const SECONDARY_LISTS_TIMEOUT_MS = 2000;
const Page = z.looseObject({ nextCursor: z.string().nullish() });

/** Reads a server's catalog. A malformed entry, or a list that fails or is slow, does not affect the rest. */
export class UpstreamCatalogReader {
  private promptsAndResources: PromptsAndResources = { prompts: [], resources: [], templates: [] };
  private readCount = 0;

  constructor(
    private readonly client: Client,
    private readonly maxListBytes: number,
    private readonly log: Logger,
    private readonly onLateList: (list: Partial<PromptsAndResources>) => void,
  ) {}

  async read(): Promise<UpstreamCatalog> {
    const { client } = this;
    const { tools, resources, completions } = client.getServerCapabilities() ?? {};
    const readId = ++this.readCount;
    let isLate = false;
    const secondaryLists = this.readPromptsAndResources().map(async (pending) => {
      const list = await pending;
      if (readId !== this.readCount) return;
      this.promptsAndResources = { ...this.promptsAndResources, ...list };
      if (isLate) this.onLateList(list);
    });
    const listedTools = (tools ? await this.listAllPages('tools/list', 'tools') : []).map(repairTool);
    await Promise.race([
      Promise.all(secondaryLists),
      sleep(SECONDARY_LISTS_TIMEOUT_MS, undefined, { ref: false }),
    ]);
    isLate = true;

    return {
      ...this.promptsAndResources,
      serverName: client.getServerVersion()?.name,
      instructions: client.getInstructions(),
      hasResources: resources !== undefined,
      hasCompletions: completions !== undefined,
      tools: new Map(listedTools.filter(isTool).map((tool) => [tool.name, tool])),
      malformedTools: listedTools
        .filter((tool) => !isTool(tool))
        .map((tool) => (isJsonObject(tool) && typeof tool.name === 'string' ? tool.name : '(no name)')),
    };
  }

  private readPromptsAndResources(): Promise<Partial<PromptsAndResources>>[] {
    const capabilities = this.client.getServerCapabilities() ?? {};
    const lists: Promise<Partial<PromptsAndResources>>[] = [];
    if (capabilities.prompts) {
      lists.push(
        this.listValidEntries<Prompt>('prompts/list', 'prompts', isSpecType.Prompt, ({ name }) => name).then(
          (prompts) => ({ prompts }),
        ),
      );
    }
    if (capabilities.resources) {
      lists.push(
        this.listValidEntries<Resource>(
          'resources/list',
          'resources',
          isSpecType.Resource,
          ({ uri }) => uri,
        ).then((resources) => ({ resources })),
        this.listValidEntries<ResourceTemplateType>(
          'resources/templates/list',
          'resourceTemplates',
          isSpecType.ResourceTemplate,
          ({ uriTemplate }) => uriTemplate,
        ).then((templates) => ({ templates })),
      );
    }
    return lists;
  }

  private async listValidEntries<T>(
    method: string,
    field: string,
    isValid: (entry: unknown) => entry is T,
    getKey: (entry: T) => string,
  ): Promise<T[]> {
    const entries = await this.listAllPages(method, field).catch((error: unknown): unknown[] => {
      this.log.debug({ method, cause: toUpstreamError(error).kind }, 'The server did not give a list');
      return [];
    });
    const validEntries = entries.filter((entry): entry is T => isValid(roundNumbers(entry)));
    if (validEntries.length < entries.length)
      this.log.warn(
        { method, count: entries.length - validEntries.length },
        'Left out malformed entries that the server lists',
      );
    return [...new Map(validEntries.map((entry) => [getKey(entry), entry])).values()];
  }

  private async listAllPages(method: string, field: string): Promise<unknown[]> {
    const entries: unknown[] = [];
    const cursors = new Set<string>();
    let bytes = 0;
    for (let cursor: string | undefined; cursors.size < MAX_PAGES; cursors.add(cursor)) {
      const params = cursor ? { cursor } : {};
      const page = restoreBody(
        await this.client.request({ method, params }, Page, { timeout: LIST_TIMEOUT_MS }),
      );
      bytes += Buffer.byteLength(JSON.stringify(page));
      if (bytes > this.maxListBytes) throw createOversizedError(`a list of ${field}`, this.maxListBytes);
      for (const entry of z.array(z.unknown()).catch([]).parse(page[field])) entries.push(entry);
      if (!page.nextCursor || cursors.has(page.nextCursor)) break;
      cursor = page.nextCursor;
    }
    return entries;
  }
}

function isTool(entry: unknown): entry is Tool {
  return isSpecType.Tool(roundNumbers(entry));
}
