import { type CallRequest, withTimeout } from '@groundwork/calls';
import type { enrichContext } from '@groundwork/context-enricher/contract';
import { type ErrorPayload, GroundworkError, type Input } from '@groundwork/contracts';
import { maskSecrets } from '@groundwork/secrets';
import type { UpstreamClient } from '@groundwork/upstreams/core';
import type { ResponseCache } from '../external/response-cache';
import type { Settings } from '../settings';
import type { WebSearch } from '../web/web-search';
import { fetchAzureGuidance, requireAzureServer } from './azure-guidance';
import { findAzureTopics } from './azure-topics';
import { type Enrichment, truncateToBudget } from './budget';
import { getPackageUrl, parseDependency, splitList } from './dependency';
import { createErrorQuery } from './error-query';
import { fetchLibraryDocs, NO_CONTEXT7 } from './library-docs';

type EnrichInput = Input<typeof enrichContext>;
type Part = Enrichment['skipped'][number]['part'];

/** Records the errors of one part of the result. */
interface PartContext {
  skip(error: ErrorPayload): void;
  /** Returns undefined, and records the error, if `work` fails or times out. */
  tryLookup<T>(work: (call: CallRequest) => Promise<T>): Promise<T | undefined>;
}

const DEFAULT_TOPIC = 'Getting started, the main API, and common usage';
const PAGES_PER_ERROR = 3;

/** Collects the three parts concurrently. A failed part is reported in `skipped`, and does not fail the call. */
export class Enricher {
  constructor(
    private readonly settings: Settings,
    private readonly cache: ResponseCache,
    private readonly upstreams: UpstreamClient,
    private readonly web: WebSearch,
  ) {}

  async enrich(input: EnrichInput, request: CallRequest): Promise<Enrichment> {
    const timeout = {
      name: 'A look-up',
      seconds: this.settings.enrich.timeoutSeconds,
      setting: 'enrich.timeoutSeconds',
    };
    const skipped = new Map<string, Enrichment['skipped'][number]>();
    const createPartContext = (part: Part): PartContext => ({
      skip: (error) => skipped.set(part + error.message, { part, ...error }),
      async tryLookup(work) {
        try {
          return await withTimeout(timeout, request, work);
        } catch (error) {
          if (!(error instanceof GroundworkError)) throw error;
          this.skip(error.toPayload());
          return undefined;
        }
      },
    });
    const [libraries, guidance, errors] = await Promise.all([
      this.collectLibraries(input, createPartContext('libraries')),
      this.collectGuidance(input, createPartContext('guidance')),
      this.collectErrorResults(input, createPartContext('errors')),
    ]);
    return truncateToBudget(
      { libraries, guidance, errors, skipped: [...skipped.values()], truncated: false },
      input.maxBytes,
    );
  }

  private async collectLibraries(
    { dependencies, ecosystem, topic }: EnrichInput,
    part: PartContext,
  ): Promise<Enrichment['libraries']> {
    const seen = new Set<string>();
    const packages = dependencies.flatMap(splitList).flatMap((specifier, index) => {
      if (seen.size === seen.add(specifier).size) return [];
      const dependency = parseDependency(specifier, ecosystem);
      if (dependency) return [dependency];
      const message = `Dependency ${index + 1} is not the name of a published package.`;
      part.skip({
        code: 'VALIDATION_ERROR',
        message,
        suggestion: 'Give it as "name" or "name@version", with commas between several.',
      });
      return [];
    });
    if (packages.length === 0) return [];
    const context7 = await part.tryLookup(async (call) => {
      const server = await this.upstreams.findSharedServer({ role: 'context7' }, call);
      if (!server) throw new GroundworkError(NO_CONTEXT7);
      return server;
    });
    const maxCount = this.settings.enrich.libraries;
    if (context7 && packages.length > maxCount) part.skip(createLimitError('libraries', maxCount));

    const query = topic ? maskSecrets(topic) : DEFAULT_TOPIC;
    return Promise.all(
      packages.map(async (dependency, index) => {
        const link = { name: dependency.name, url: getPackageUrl(dependency) };
        if (!context7 || index >= maxCount) return link;
        const lookup = {
          key: ['docs', dependency, query, context7.revision],
          ttlSetting: 'docsSeconds',
        } as const;
        const docs = await part.tryLookup((call) =>
          this.cache.getOrFetch(lookup, () => fetchLibraryDocs(context7, dependency, query, call)),
        );
        return { ...link, ...docs };
      }),
    );
  }

  private async collectGuidance(
    { architectureNotes }: EnrichInput,
    part: PartContext,
  ): Promise<Enrichment['guidance']> {
    const topics = findAzureTopics(architectureNotes ?? '');
    if (architectureNotes && topics.length === 0) {
      const suggestion = 'Name the Azure services in architectureNotes, if you use any.';
      part.skip({ code: 'VALIDATION_ERROR', message: 'The notes do not concern Azure.', suggestion });
    }
    const lookups = topics.map((topic) =>
      part.tryLookup(async (call) => {
        const azure = await requireAzureServer(this.upstreams, call);
        return this.cache.getOrFetch(
          { key: ['azure', topic, azure.revision], ttlSetting: 'docsSeconds' },
          () => fetchAzureGuidance(azure, topic, call),
        );
      }),
    );
    return (await Promise.all(lookups)).filter((guidance) => guidance !== undefined);
  }

  private async collectErrorResults(
    { errors }: EnrichInput,
    part: PartContext,
  ): Promise<Enrichment['errors']> {
    const { project, variables, enrich } = this.settings;
    const directories = [project, variables.HOME].filter((directory) => directory !== undefined);
    const queries = new Set(errors.map((output) => createErrorQuery(output, directories)));
    if (queries.delete('')) {
      const message = 'An error held nothing to search for, once paths and secrets were removed.';
      part.skip({ code: 'VALIDATION_ERROR', message, suggestion: "Include the error's message." });
    }
    const lookups: Enrichment['errors'] = [];
    // Sequential, since providers' free plans allow one search at a time.
    await part.tryLookup(async (call) => {
      for (const query of [...queries].slice(0, enrich.errors)) {
        const { results, answer } = await this.web.search({ query, limit: PAGES_PER_ERROR }, call);
        lookups.push({ query, results, answer });
      }
      if (queries.size > enrich.errors) part.skip(createLimitError('errors', enrich.errors));
    });
    return lookups;
  }
}

function createLimitError(setting: 'libraries' | 'errors', maxCount: number): ErrorPayload {
  return {
    code: 'TOO_LARGE',
    message: `Only the first ${maxCount} ${setting} were looked up.`,
    suggestion: `Ask for the others in another call, or raise enrich.${setting} in config.yaml.`,
  };
}
