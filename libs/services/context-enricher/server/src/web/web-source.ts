import type { Evidence } from '@groundwork/context-enricher/contract';
import { type HealthCheck, toFailedCheck } from '@groundwork/contracts';
import { type CallContext, SETTINGS } from '@groundwork/host';
import { foldText, STOP_WORDS } from '@groundwork/search';
import { Inject, Injectable } from '@nestjs/common';
import { toCallRequest } from '../external/call-request';
import type { Source, SourceQuery, SourceResult } from '../research/source';
import type { Settings } from '../settings';
import { NO_PROVIDER, WebSearch } from './web-search';

/** A page can match every word and still be unrelated to this project. */
const MAX_CONFIDENCE = 0.5;
const MAX_PAGES = 5;

@Injectable()
export class WebSource implements Source {
  readonly name = 'web';

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(WebSearch) private readonly web: WebSearch,
  ) {}

  async query({ question, limit }: SourceQuery, context: CallContext): Promise<SourceResult | undefined> {
    if (!this.settings.web.provider) return undefined;
    const { results, answer } = await this.web.search(
      { query: question, limit: Math.min(limit, MAX_PAGES) },
      toCallRequest(context),
    );
    const evidence = results.map(({ title, url, snippet }): Evidence => ({
      source: 'web',
      title,
      url,
      excerpt: snippet,
    }));
    if (answer && evidence.length === 0)
      evidence.push({ source: 'web', note: 'The answer cites no page.', excerpt: answer });
    const words = (foldText(question).match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !STOP_WORDS.has(word));
    const shares = evidence.map(({ title = '', excerpt }) => {
      const text = foldText(`${title} ${excerpt}`);
      return words.filter((word) => text.includes(word)).length / Math.max(words.length, 1);
    });
    return { evidence, confidence: MAX_CONFIDENCE * Math.max(0, ...shares) };
  }

  /** Checks only the settings, because a search may be billed. */
  async health(): Promise<HealthCheck[]> {
    const { name, settings } = this;
    if (!settings.web.provider)
      return [
        {
          name,
          status: 'ok',
          detail: `Web search is optional and off. ${NO_PROVIDER.message}`,
          suggestion: NO_PROVIDER.suggestion,
        },
      ];
    try {
      const { provider } = await this.web.loadProvider();
      const fallback = settings.research.webFallback
        ? 'falls back to it'
        : 'does not use it, as research.webFallback is off';
      return [{ name, status: 'ok', detail: `The provider is ${provider}. Research ${fallback}.` }];
    } catch (error) {
      return [toFailedCheck(name, 'warning', error)];
    }
  }
}
