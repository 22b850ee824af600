import type { Logger } from '@groundwork/telemetry';
import { Spool } from './spool';

/** The maximum unread output that is buffered in memory, summed over all clients. */
const MAX_BUFFERED_BYTES = 16_000_000;

interface SpoolOwner {
  readonly lastReadTime: number;
  disconnect(): void;
}

/** Limits the memory and disk space that a gateway uses for output that its clients have not read. */
export class OutputBudget {
  private bufferedBytes = 0;
  private readonly spools = new Map<SpoolOwner, Spool>();

  constructor(
    private readonly maxSpooledBytes: number,
    private readonly log: Logger,
  ) {}

  tryReserve(byteCount: number): boolean {
    if (this.bufferedBytes + byteCount > MAX_BUFFERED_BYTES) return false;
    this.bufferedBytes += byteCount;
    return true;
  }

  release(byteCount: number): void {
    this.bufferedBytes -= byteCount;
  }

  openSpool(owner: SpoolOwner): Spool {
    const spool = new Spool((error) =>
      this.log.warn(
        { err: error },
        'Unread output stays in memory, since the temporary directory is not writable',
      ),
    );
    this.spools.set(owner, spool);
    return spool;
  }

  closeSpool(owner: SpoolOwner): void {
    this.spools.get(owner)?.close();
    this.spools.delete(owner);
  }

  /** Disconnects the clients that have gone longest without reading, until the spools are within the limit. */
  enforceSpoolLimit(): void {
    let spooledBytes = this.spools.values().reduce((sum, { byteCount }) => sum + byteCount, 0);
    if (spooledBytes <= this.maxSpooledBytes) return;
    for (const [owner, spool] of [...this.spools].sort(([a], [b]) => a.lastReadTime - b.lastReadTime)) {
      if (spooledBytes <= this.maxSpooledBytes) return;
      this.log.warn(
        { unreadBytes: spool.byteCount },
        'Closed a response that is not read (limits.unreadBytes)',
      );
      spooledBytes -= spool.byteCount;
      owner.disconnect();
    }
  }
}
