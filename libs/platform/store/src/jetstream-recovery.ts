import { randomUUID } from 'node:crypto';
import { API_ERROR, DATA_LOSS_REPORT_MS, findStream, isApiError } from '@groundwork/bus';
import type { HealthCheck } from '@groundwork/contracts';
import type { StoredMsg } from '@nats-io/jetstream';
import { FORMAT, FORMAT_ID } from './format';
import type { Buckets } from './jetstream-buckets';
import { toStoreError } from './jetstream-errors';
import { RESTORED_ID } from './storage';

/** A random id, which changes only when the bucket is created again. */
const INSTANCE_ID = 'instance';
/** Records the loss in the new bucket, so that every replica reports it. */
const LOST_ID = 'lost';

/** Detects that NATS has lost a service's buckets, creates them again, and reports the loss. */
export class BucketRecovery {
  private instanceId: string | undefined;
  private isLossUnrecorded = false;
  private pendingRecovery: Promise<void> | undefined;

  constructor(private readonly buckets: Buckets) {}

  /** Changes nothing while the buckets are intact. Concurrent callers share one run. */
  recover(): Promise<void> {
    return (this.pendingRecovery ??= this.recreateBuckets().finally(
      () => (this.pendingRecovery = undefined),
    ));
  }

  async checkHealth(): Promise<HealthCheck | undefined> {
    try {
      await this.recover();
      const lostAt = (await this.readMessage(LOST_ID))?.time;
      if (!lostAt || Date.now() - lostAt.getTime() > DATA_LOSS_REPORT_MS || (await this.isRestored()))
        return undefined;
      return {
        name: 'store',
        status: 'warning',
        detail: `NATS lost the data of the buckets ${this.buckets.name}. They were created again, empty, and the loss was detected at ${lostAt.toISOString()}.`,
        suggestion:
          'Run "groundwork restore --keep-existing <backup>", and give NATS a persistent storage directory.',
      };
    } catch (error) {
      throw toStoreError(error);
    }
  }

  private async recreateBuckets(): Promise<void> {
    if ((await this.findStreams()).includes(undefined)) {
      this.isLossUnrecorded = true;
      await this.buckets.create();
    }
    const instanceId = await this.readOrCreate(INSTANCE_ID, randomUUID());
    if (this.isLossUnrecorded || instanceId !== (this.instanceId ?? instanceId)) {
      await this.readOrCreate(FORMAT_ID, String(FORMAT));
      await this.buckets.manager.jetstream().publish(this.getSubject(LOST_ID), 'true');
    }
    this.instanceId = instanceId;
    this.isLossUnrecorded = false;
  }

  /** A restore may precede the detection of the loss, so it is compared with the creation of the streams. */
  private async isRestored(): Promise<boolean> {
    const restoredAt = (await this.readMessage(RESTORED_ID))?.time;
    if (!restoredAt) return false;
    return (await this.findStreams()).every((stream) => stream && new Date(stream.created) <= restoredAt);
  }

  private findStreams(): Promise<Awaited<ReturnType<typeof findStream>>[]> {
    const { manager, name } = this.buckets;
    return Promise.all([`KV_${name}`, `OBJ_${name}`].map((stream) => findStream(manager.streams, stream)));
  }

  private async readOrCreate(id: string, value: string): Promise<string> {
    const message = await this.readMessage(id);
    if (message) return message.string();
    try {
      const client = this.buckets.manager.jetstream();
      await client.publish(this.getSubject(id), value, { expect: { lastSubjectSequence: 0 } });
      return value;
    } catch (error) {
      if (!isApiError(error, API_ERROR.wrongLastSequence)) throw error;
      return this.readOrCreate(id, value);
    }
  }

  private readMessage(id: string): Promise<StoredMsg | null> {
    const { manager, name } = this.buckets;
    return manager.streams.getMessage(`KV_${name}`, { last_by_subj: this.getSubject(id) });
  }

  private getSubject(id: string): string {
    return `$KV.${this.buckets.name}.${id}`;
  }
}
