import { enrichContext } from '@groundwork/context-enricher/contract';
import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import { type CallContext, Handles, SETTINGS, UPSTREAM_CLIENT } from '@groundwork/host';
import type { UpstreamClient } from '@groundwork/upstreams/core';
import { Controller, Inject } from '@nestjs/common';
import { toCallRequest } from '../external/call-request';
import { ResponseCache } from '../external/response-cache';
import type { Settings } from '../settings';
import { WebSearch } from '../web/web-search';
import type { Enricher } from './enricher';

@Controller()
export class EnrichController {
  private enricher: Promise<Enricher> | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(ResponseCache) private readonly cache: ResponseCache,
    @Inject(UPSTREAM_CLIENT) private readonly upstreams: UpstreamClient,
    @Inject(WebSearch) private readonly web: WebSearch,
  ) {}

  @Handles(enrichContext)
  async enrich(
    input: Input<typeof enrichContext>,
    context: CallContext,
  ): Promise<Output<typeof enrichContext>> {
    if (input.dependencies.length + input.errors.length === 0 && !input.architectureNotes) {
      throw new GroundworkError({
        code: 'VALIDATION_ERROR',
        message: 'dependencies, errors and architectureNotes are all empty.',
        suggestion: 'Set at least one of dependencies, errors and architectureNotes.',
      });
    }
    // Imported lazily, so that other tools do not wait for it to load.
    this.enricher ??= import('./enricher').then(
      ({ Enricher }) => new Enricher(this.settings, this.cache, this.upstreams, this.web),
    );
    return (await this.enricher).enrich(input, toCallRequest(context));
  }
}
