import { type Progress, type RequestContext, toErrorPayload } from '@groundwork/calls';
import {
  type Discovery,
  type DiscoveryRecord,
  type SkippedSource,
  WorkIqTopic,
} from '@groundwork/discovery-enricher/contract';
import { LOGGER, SETTINGS, STORE, UPSTREAM_CLIENT } from '@groundwork/host';
import type { Job, JobQueue, Store } from '@groundwork/store';
import type { Logger } from '@groundwork/telemetry';
import type { UpstreamClient } from '@groundwork/upstreams/core';
import { Inject, Injectable } from '@nestjs/common';
import * as z from 'zod';
import { Discoveries } from '../records/discoveries';
import type { Settings } from '../settings';
import { deduplicateSkipped, mergeFindings, replaceSkipped, toSkippedSource } from './findings';
import { requireLocalUse } from './work-iq-process';
import { formatTopicQuestion } from './work-iq-questions';

/** Responses are stored only in the discovery, so withdrawing consent has one record to clear. */
const WorkIqJobState = z.object({ consentAt: z.string(), answered: z.array(WorkIqTopic) });
type WorkIqJobState = z.infer<typeof WorkIqJobState>;

/** Runs the Work IQ queries as jobs. Each discovery has at most one job, keyed by the discovery's id. */
@Injectable()
export class WorkIqJobs {
  private readonly queue: JobQueue<WorkIqJobState>;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(LOGGER) private readonly log: Logger,
    @Inject(UPSTREAM_CLIENT) private readonly upstreams: UpstreamClient,
    @Inject(Discoveries) private readonly discoveries: Discoveries,
    @Inject(STORE) store: Store,
  ) {
    this.queue = store.jobs('workiq', { state: WorkIqJobState, work: (job) => this.runJob(job) });
  }

  /** Starts the job or resumes an interrupted one. A running job with the same `consentAt` is unchanged. */
  async ensureStarted(
    id: string,
    consentAt: string,
    origin: RequestContext,
    signal: AbortSignal,
  ): Promise<void> {
    const previousJob = await this.queue.get(id);
    if (previousJob && previousJob.state.consentAt !== consentAt) {
      await this.queue.cancel(id);
      await this.follow(id, signal, () => undefined);
    }
    if (!(await this.queue.start(id, origin, { consentAt, answered: [] })))
      await this.queue.resume(id, origin);
  }

  async follow(id: string, signal: AbortSignal, onProgress: (progress: Progress) => void): Promise<void> {
    for await (const { state } of this.queue.follow(id, signal))
      onProgress({
        progress: state.answered.length,
        total: WorkIqTopic.options.length,
        message: 'Asking Work IQ',
      });
  }

  async getStatus(id: string): Promise<Discovery['workIqJob']> {
    const status = (await this.queue.get(id))?.status;
    return status === 'queued' ? 'running' : status;
  }

  async cancel(id: string): Promise<void> {
    await this.queue.cancel(id);
  }

  private async runJob(job: Job<WorkIqJobState>): Promise<void> {
    if (job.cancelled) return;
    const skipped = await this.queryTopics(job).catch((error: unknown) => [this.toSkippedTopic(job, error)]);
    job.signal.throwIfAborted();
    await this.updateDiscovery(job, (latest) => replaceSkipped(latest, 'workiq', skipped));
  }

  private async queryTopics(job: Job<WorkIqJobState>): Promise<readonly SkippedSource[]> {
    // Restoring a backup can move an unfinished job to a cluster, where Work IQ is not allowed.
    requireLocalUse(job.origin.caller, this.settings);
    const { WorkIq } = await import('./work-iq');
    const { consent } = await this.discoveries.get(job.origin.caller, job.key);
    if (consent?.at !== job.state.consentAt) return [];
    const workIq = new WorkIq(this.settings, this.upstreams);
    const answered = [...job.state.answered];
    const pendingTopics = WorkIqTopic.options.filter((topic) => !answered.includes(topic));
    const skipped = await Promise.all(
      pendingTopics.map(async (topic) => {
        try {
          const question = formatTopicQuestion(topic, consent.subject);
          const answer = await workIq.query(question, job);
          await this.updateDiscovery(job, (latest) =>
            mergeFindings(latest, 'workiq', { [topic]: { question, answer } }),
          );
          answered.push(topic);
          await job.save({ ...job.state, answered });
          return [];
        } catch (error) {
          return [this.toSkippedTopic(job, error, topic)];
        }
      }),
    );
    await workIq.close();
    return deduplicateSkipped(skipped.flat(), WorkIqTopic.options.length);
  }

  /** Ignores `change` if consent was withdrawn after the job started. */
  private updateDiscovery(
    job: Job<WorkIqJobState>,
    change: (latest: DiscoveryRecord) => Partial<DiscoveryRecord>,
  ): Promise<void> {
    return this.discoveries.updateFromJob(job, (latest) =>
      latest.consent?.at === job.state.consentAt ? change(latest) : {},
    );
  }

  private toSkippedTopic(
    { origin }: Job<WorkIqJobState>,
    error: unknown,
    topic?: WorkIqTopic,
  ): SkippedSource {
    return toSkippedSource('workiq', toErrorPayload(error, origin.traceId, this.log), topic);
  }
}
