import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { CallRecord, Operation, RequestContext } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import {
  type AuditEvent,
  GroundworkError,
  type HealthCheck,
  type Input,
  type Output,
  type readAudit,
  toFailedCheck,
} from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { createStorageError } from '@groundwork/files';
import type { Logger } from '@groundwork/telemetry';
import { type AuditStorage, FORMAT_VERSION } from './audit-storage';
import { FileAuditStorage } from './file-audit-storage';

const FLUSH_DELAY_MS = 100;
const RETRY_MS = 2000;
/** In characters. A batch fits NATS's 1 MB payload limit even at three bytes per character. */
const MAX_BATCH_LENGTH = 256_000;
const MAX_PENDING_BATCHES = 200;

/**
 * Records each call and its caller. With file storage, an event is appended before the call returns. On NATS that
 * would cost a round trip, so only the events of writes are awaited, and those of reads are sent in batches.
 */
export class AuditLog {
  private lines = '';
  private readonly pendingBatches: { readonly lines: string; readonly id: string }[] = [];
  private lastFlush: Promise<unknown> = Promise.resolve();
  private nextFlush: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private storage: Promise<AuditStorage> | undefined;
  private readonly fileStorage: FileAuditStorage;
  private isFailing = false;
  private readonly timestampCache = { ms: 0, text: '' };

  /** `writer` is "gateway" for a front end, and the service's name otherwise. */
  constructor(
    private readonly writer: string,
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    this.fileStorage = new FileAuditStorage(settings);
  }

  /** Throws if the event cannot be stored, so that no write runs without an audit event. */
  async recordInvocation({ name, audit }: Operation, origin: RequestContext): Promise<void> {
    this.addEvent('command_invoked', { name, origin, audit });
    await this.flush().catch((cause: unknown) => {
      throw this.createUnavailableError(
        `${name} was not started, because the audit log cannot be written`,
        cause,
      );
    });
    if (!audit?.before) return;
    // The `before` event is added only after the flush, when the write is certain to start.
    this.addEvent(audit.before, { name, origin, audit });
    await this.tryFlush();
  }

  recordOutcome(record: CallRecord): void {
    const { name, origin, outcome, audit } = record;
    this.addEvent(outcome === 'success' ? 'command_completed' : 'command_failed', record);
    if (outcome === 'success' && audit?.after) this.addEvent(audit.after, { name, origin, audit });
    if (this.settings.natsUrl !== undefined) return;
    // A result reaches its caller in a later microtask, so calls that end together can share one append.
    // A rejection may be sent synchronously.
    if (outcome === 'success') queueMicrotask(this.appendToFile);
    else this.appendToFile();
  }

  /** Stores the pending events. On failure, logs the error and leaves them pending. */
  async tryFlush(): Promise<void> {
    await this.flush().catch((error: unknown) => this.logWriteError(error));
  }

  /** Returns an empty list if events are being stored and none was lost. */
  async checkHealth(): Promise<HealthCheck[]> {
    if (!this.settings.audit.enabled) return [];
    try {
      await this.flush();
      const check = await (await this.openStorage()).checkHealth?.();
      return check ? [check] : [];
    } catch (cause) {
      return [
        toFailedCheck(
          'audit',
          'failed',
          this.createUnavailableError('The audit log cannot be written', cause),
        ),
      ];
    }
  }

  async query(filter: Input<typeof readAudit>, signal: AbortSignal): Promise<Output<typeof readAudit>> {
    const { summariseEvents } = await import('./summarise');
    try {
      // Files can still be read on a full or read-only disk.
      await (this.settings.natsUrl === undefined ? this.tryFlush() : this.flush());
      const summary = await summariseEvents(await this.openStorage(), filter, signal);
      if (!this.isFailing) return summary;
      const note = 'The audit log cannot be written, so the latest events may be missing.';
      return { ...summary, message: [summary.message, note].join(' ').trim() };
    } catch (cause) {
      signal.throwIfAborted();
      throw cause instanceof GroundworkError && cause.code === 'VALIDATION_ERROR'
        ? cause
        : this.createUnavailableError('The audit log cannot be read', cause);
    }
  }

  async close(): Promise<void> {
    await this.tryFlush();
    await this.fileStorage.close();
    await (await this.storage?.catch(() => undefined))?.close();
  }

  private addEvent(
    event: AuditEvent['event'],
    { name, origin, audit, outcome, durationMs }: Pick<CallRecord, 'name' | 'origin'> & Partial<CallRecord>,
  ): void {
    if (!this.settings.audit.enabled) return;
    const { caller, platform, traceId } = origin;
    const line = {
      v: FORMAT_VERSION,
      time: this.getTimestamp(),
      event,
      caller: caller.id,
      callerName: caller.name,
      tool: name,
      internal: audit?.internal,
      platform,
      outcome,
      durationMs,
      traceId,
    };
    this.lines += `${JSON.stringify(line)}\n`;
    if (this.lines.length > MAX_BATCH_LENGTH) this.sealBatch();
    this.scheduleFlush(FLUSH_DELAY_MS);
  }

  /** After a failed append, the lines are queued as a batch, which the flush timer retries in order. */
  private readonly appendToFile = (): void => {
    if (this.lines === '' || this.pendingBatches.length > 0) return;
    try {
      this.fileStorage.appendSync(this.lines);
      this.lines = '';
    } catch (error) {
      this.sealBatch();
      this.logWriteError(error);
    }
  };

  /** Caches the ISO string: formatting it costs more than the rest of an event, and many events share a millisecond. */
  private getTimestamp(): string {
    const timeMs = Date.now();
    if (timeMs !== this.timestampCache.ms)
      Object.assign(this.timestampCache, { ms: timeMs, text: new Date(timeMs).toISOString() });
    return this.timestampCache.text;
  }

  private sealBatch(): void {
    if (this.lines === '') return;
    if (this.pendingBatches.length < MAX_PENDING_BATCHES)
      this.pendingBatches.push({ lines: this.lines, id: randomUUID() });
    else this.log.error({ events: this.lines.split('\n').length - 1 }, 'Audit events were lost');
    this.lines = '';
  }

  private scheduleFlush(delayMs: number): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.flush().catch((error: unknown) => {
        this.logWriteError(error);
        this.scheduleFlush(RETRY_MS);
      });
    }, delayMs).unref();
  }

  /** Concurrent callers share the next flush. Otherwise each would wait for the timeouts of all earlier flushes. */
  private flush(): Promise<void> {
    this.nextFlush ??= this.lastFlush.then(async () => {
      this.nextFlush = undefined;
      await this.writePendingBatches();
      this.sealBatch();
      await this.writePendingBatches();
      this.isFailing = false;
    });
    this.lastFlush = this.nextFlush.catch(() => undefined);
    return this.nextFlush;
  }

  private async writePendingBatches(): Promise<void> {
    for (const { lines, id } of [...this.pendingBatches]) {
      await (await this.openStorage()).append(lines, id);
      this.pendingBatches.shift();
    }
  }

  private openStorage(): Promise<AuditStorage> {
    const { natsUrl } = this.settings;
    this.storage ??=
      natsUrl === undefined
        ? Promise.resolve(this.fileStorage)
        : import('./stream-audit-storage')
            .then(({ StreamAuditStorage }) => StreamAuditStorage.open(natsUrl, this.writer, this.settings))
            .catch((error: unknown) => {
              this.storage = undefined;
              throw error;
            });
    return this.storage;
  }

  private logWriteError(error: unknown): void {
    if (!this.isFailing) this.log.warn({ reason: getRootMessage(error) }, 'The audit log cannot be written');
    this.isFailing = true;
  }

  private createUnavailableError(summary: string, cause: unknown): GroundworkError {
    if (this.settings.natsUrl === undefined) {
      const directory = path.join(this.settings.home, 'audit');
      return createStorageError(`${summary} in ${directory}`, cause, directory);
    }
    return new GroundworkError({
      code: 'SERVICE_UNAVAILABLE',
      message: `${summary}: ${getRootMessage(cause)}.`,
      suggestion:
        'Check that NATS is up, with JetStream ("-js") and room for audit.bytes, or set audit.enabled to false in config.yaml.',
    });
  }
}
