import { toErrorPayload } from '@groundwork/calls';
import { searchWeb, type WebPage } from '@groundwork/context-enricher/contract';
import type { Arguments } from '@groundwork/contracts';
import { type DiscoveryRecord, type SkippedSource, WebTopic } from '@groundwork/discovery-enricher/contract';
import type { CallContext } from '@groundwork/host';
import { truncateText } from '@groundwork/text';
import { toTextKey } from '../records/deduplicate';
import { deduplicateSkipped, toSkippedSource } from './findings';

const MAX_PAGES_PER_TOPIC = 10;
/** Larger than MAX_PAGES_PER_TOPIC, because the topics' results overlap. */
const SEARCH_LIMIT = 20;
const MAX_SNIPPET_LENGTH = 300;

/** The only fields of a discovery that are sent to a search provider. */
type SearchFields = Pick<DiscoveryRecord, 'company' | 'industry'>;

const SEARCHES: Readonly<Record<WebTopic, (fields: SearchFields) => Arguments<typeof searchWeb>>> = {
  companyNews: ({ company }) => ({ query: `${company} news`, recency: 'year' }),
  competitors: ({ company, industry = '' }) => ({ query: `${company} competitors ${industry}` }),
  industryTrends: ({ company, industry = company }) => ({
    query: `${industry} industry trends`,
    recency: 'year',
  }),
};

interface WebFindings {
  readonly findings: Partial<Record<WebTopic, WebPage[]>>;
  readonly skipped: readonly SkippedSource[];
}

export async function searchWebFindings(
  fields: SearchFields,
  { call, traceId, log }: CallContext,
): Promise<WebFindings> {
  const searches = await Promise.all(
    WebTopic.options.map((topic) =>
      call(searchWeb, { ...SEARCHES[topic](fields), limit: SEARCH_LIMIT }).then(
        ({ results }) => ({ topic, results }),
        (error: unknown) => ({ topic, failure: toErrorPayload(error, traceId, log) }),
      ),
    ),
  );
  const findings: WebFindings['findings'] = {};
  const skipped: SkippedSource[] = [];
  const seenKeys = new Set<string>();
  for (const search of searches) {
    if ('failure' in search) skipped.push(toSkippedSource('web', search.failure, search.topic));
    else findings[search.topic] = selectUnseenPages(search.results, seenKeys);
  }
  return { findings, skipped: deduplicateSkipped(skipped, searches.length) };
}

/** Adds the keys of the selected pages to `seenKeys`. */
function selectUnseenPages(pages: readonly WebPage[], seenKeys: Set<string>): WebPage[] {
  const selected: WebPage[] = [];
  for (const page of pages) {
    // A syndicated article has the same text at several URLs.
    const keys = [toUrlKey(page.url), ...(page.snippet ? [toTextKey(`${page.title} ${page.snippet}`)] : [])];
    if (selected.length === MAX_PAGES_PER_TOPIC || keys.some((key) => seenKeys.has(key))) continue;
    for (const key of keys) seenKeys.add(key);
    selected.push({ ...page, snippet: truncateText(page.snippet, MAX_SNIPPET_LENGTH) });
  }
  return selected;
}

function toUrlKey(rawUrl: string): string {
  const url = URL.parse(rawUrl);
  if (!url) return rawUrl;
  const query = [...url.searchParams].filter(([name]) => !/^(utm_|(fb|g|ms)clk?id$)/.test(name));
  return JSON.stringify([url.host.replace(/^www\./, ''), url.pathname.replace(/\/$/, ''), query]);
}
