import type { Writable } from 'node:stream';
import type { OutputBudget } from './output-budget';
import type { Spool } from './spool';

/** Any stream may buffer this much without a reservation, so that small messages cost no accounting. */
const UNRESERVED_BYTES = 65_536;
/** A buffered write takes memory beyond its bytes. */
const MIN_RESERVATION_BYTES = 4096;

type Chunk = string | Uint8Array;

/**
 * Writes to one client in order, with bounded memory. What exceeds the budget goes to a spool. Pausing the producer
 * instead would stall an upstream server that other calls share, and NATS cannot be paused.
 */
export class OutputQueue {
  lastReadTime = 0;
  /** Called when the client has read all of a spool. */
  onUnblocked: (() => void) | undefined;
  private spool: Spool | undefined;
  /** Pending chunks by replacement key. They are written after the spool's content. */
  private replaceableChunks: Map<string, Chunk> | undefined;
  private reservedBytes = 0;
  private isWatchingClose = false;
  private isEnded = false;
  private isClosed = false;

  constructor(
    private readonly stream: Writable,
    private readonly budget: OutputBudget,
  ) {}

  get isBlocked(): boolean {
    return this.spool !== undefined;
  }

  /** While the queue is blocked, a chunk replaces the pending one with the same `key`. */
  write(chunk: Chunk, key?: string): void {
    if (this.isEnded || this.isClosed || this.stream.destroyed) return;
    if (!this.spool && this.tryWrite(chunk)) return;

    const wasBlocked = this.isBlocked;
    const spool = (this.spool ??= this.budget.openSpool(this));
    if (key === undefined) {
      this.spoolReplaceableChunks(spool);
      spool.append(chunk);
    } else (this.replaceableChunks ??= new Map()).set(key, chunk);
    if (!wasBlocked) this.writeFromSpool();
    if (key === undefined) this.budget.enforceSpoolLimit();
  }

  /** Ends the stream once all has been written. */
  end(chunk?: Chunk): void {
    if (this.isEnded) return;
    const isUnreserved = chunk !== undefined && !this.spool && this.fitsUnreserved(chunk);
    if (chunk !== undefined && !isUnreserved) this.write(chunk);
    this.isEnded = true;
    if (!this.spool) this.stream.end(isUnreserved ? chunk : undefined);
  }

  readonly disconnect = (): void => {
    this.releaseResources();
    this.stream.destroy();
  };

  private fitsUnreserved(chunk: Chunk): boolean {
    return this.stream.writableLength + chunk.length <= UNRESERVED_BYTES;
  }

  private tryWrite(chunk: Chunk): boolean {
    if (this.fitsUnreserved(chunk)) {
      this.stream.write(chunk);
      return true;
    }
    if (!this.isWatchingClose) this.stream.once('close', () => this.releaseResources());
    this.isWatchingClose = true;
    const byteCount = Math.max(chunk.length, MIN_RESERVATION_BYTES);
    if (!this.budget.tryReserve(byteCount)) return false;
    this.reservedBytes += byteCount;
    this.stream.write(chunk, () => {
      if (this.isClosed) return;
      this.reservedBytes -= byteCount;
      this.budget.release(byteCount);
    });
    return true;
  }

  private readonly writeFromSpool = (error?: Error | null): void => {
    const { spool } = this;
    if (!spool) return;
    if (error) return this.releaseResources();
    this.lastReadTime = performance.now();
    let chunk = spool.read();
    if (!chunk) {
      this.spoolReplaceableChunks(spool);
      chunk = spool.read();
    }
    if (chunk) return void this.stream.write(chunk, this.writeFromSpool);

    this.closeSpool();
    if (this.isEnded) this.stream.end();
    this.onUnblocked?.();
  };

  private spoolReplaceableChunks(spool: Spool): void {
    this.replaceableChunks?.forEach((chunk) => spool.append(chunk));
    this.replaceableChunks = undefined;
  }

  private closeSpool(): void {
    this.budget.closeSpool(this);
    this.spool = this.replaceableChunks = undefined;
  }

  private releaseResources(): void {
    this.isClosed = true;
    this.budget.release(this.reservedBytes);
    this.reservedBytes = 0;
    this.closeSpool();
  }
}

/** Returns the key of a notification that a later one with the same key makes redundant. */
export function getReplacementKey({
  id,
  method,
  params,
}: Readonly<Record<string, unknown>>): string | undefined {
  if (id !== undefined || method === undefined) return undefined;
  const { progressToken } = (params ?? {}) as { progressToken?: unknown };
  return JSON.stringify([method, progressToken ?? params]);
}
