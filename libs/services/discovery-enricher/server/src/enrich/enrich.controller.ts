import { userInfo } from 'node:os';
import { requireConsent, toErrorPayload } from '@groundwork/calls';
import type { Input, Output } from '@groundwork/contracts';
import {
  discoveryEnricher,
  type DiscoveryRecord,
  enrichDiscovery,
} from '@groundwork/discovery-enricher/contract';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import { Controller, Inject } from '@nestjs/common';
import { Discoveries } from '../records/discoveries';
import { toDiscoveryView } from '../records/view';
import type { Settings } from '../settings';
import { mergeFindings, replaceSkipped, toSkippedSource } from './findings';
import { searchWebFindings } from './web-findings';
import { WorkIqJobs } from './work-iq-jobs';
import { checkWorkIq, getWorkIqTransportConfig, requireLocalUse } from './work-iq-process';
import { formatConsentPrompt, formatSubject } from './work-iq-questions';

@Controller()
export class EnrichController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Discoveries) private readonly discoveries: Discoveries,
    @Inject(WorkIqJobs) private readonly jobs: WorkIqJobs,
  ) {}

  @Handles(enrichDiscovery)
  async enrich(
    { id, sources }: Input<typeof enrichDiscovery>,
    context: CallContext,
  ): Promise<Output<typeof enrichDiscovery>> {
    const { caller } = context;
    const record = await this.discoveries.get(caller, id);
    const includesWeb = sources.includes('web');
    await Promise.all([
      includesWeb && this.enrichFromWeb(record, context),
      sources.includes('workiq') &&
        this.enrichFromWorkIq(record, context).catch((error: unknown) => {
          if (!includesWeb || context.signal.aborted) throw error;
          const skipped = [toSkippedSource('workiq', toErrorPayload(error, context.traceId, context.log))];
          return this.discoveries.update(caller, id, (latest) => replaceSkipped(latest, 'workiq', skipped));
        }),
    ]);
    const jobStatus = await this.jobs.getStatus(id);
    return toDiscoveryView(await this.discoveries.get(caller, id), caller, jobStatus);
  }

  @Handles(discoveryEnricher.health)
  health(
    _: Input<typeof discoveryEnricher.health>,
    { caller }: CallContext,
  ): Output<typeof discoveryEnricher.health> {
    return { checks: [checkWorkIq(caller, this.settings)] };
  }

  private async enrichFromWeb(
    { id, company, industry }: DiscoveryRecord,
    context: CallContext,
  ): Promise<void> {
    const { findings: found, skipped } = await searchWebFindings({ company, industry }, context);
    context.signal.throwIfAborted();
    await this.discoveries.update(context.caller, id, (latest) => ({
      ...mergeFindings(latest, 'web', found),
      ...replaceSkipped(latest, 'web', skipped),
    }));
  }

  private async enrichFromWorkIq(record: DiscoveryRecord, context: CallContext): Promise<void> {
    const { caller, origin, signal, progress } = context;
    requireLocalUse(caller, this.settings);
    // Fail before requesting consent if Work IQ is not installed. A client without elicitation is directed to
    // a terminal, which reports the error.
    if (context.canAsk) getWorkIqTransportConfig(this.settings);
    const consent = await this.ensureConsent(record, context);
    await this.discoveries.update(caller, record.id, (latest) => replaceSkipped(latest, 'workiq', []));
    await this.jobs.ensureStarted(record.id, consent.at, origin, signal);
    // A CLI job ends with its process, so the CLI waits without a timeout. An MCP client would time out.
    const timeoutController = new AbortController();
    const waitMs = this.settings.discovery.waitSeconds * 1000;
    if (origin.platform === 'mcp') setTimeout(() => timeoutController.abort(), waitMs).unref();
    await this.jobs.follow(record.id, AbortSignal.any([signal, timeoutController.signal]), progress);
  }

  /**
   * A changed subject requires new consent. Otherwise an agent could reuse one consent to query anything in
   * the user's mail.
   */
  private async ensureConsent(
    record: DiscoveryRecord,
    { caller, ask }: CallContext,
  ): Promise<{ at: string }> {
    const { id } = record;
    const subject = formatSubject(record);
    if (record.consent?.subject === subject) return record.consent;
    await requireConsent(
      ask,
      formatConsentPrompt(id, subject),
      'Ask Work IQ',
      `groundwork discovery enrich ${id} --sources workiq`,
    );
    const consent = { by: caller.name ?? userInfo().username, at: new Date().toISOString(), subject };
    await this.discoveries.update(caller, id, () => ({ consent }));
    return consent;
  }
}
