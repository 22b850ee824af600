import type { Writable } from 'node:stream';

/** The input that a server may leave unread before the gateway stops reading its clients' requests. */
const MAX_BACKLOG_BYTES = 16_000_000;
const STALL_TIMEOUT_MS = 5000;

const pendingDrains = new Set<Promise<void>>();

/** Returns a promise while a server is behind with its stdin. It settles when the server catches up or is found stalled. */
export function getInputBacklog(): Promise<void> | undefined {
  return pendingDrains.size === 0 ? undefined : pendingDrains.values().next().value;
}

/** Watches how much of a child's stdin is unread. */
export class InputBacklog {
  /** Set while the server has stopped reading. Clients no longer wait for it then, so its requests must be rejected. */
  isStalled = false;
  private isWatching = false;

  constructor(
    private readonly stdin: Writable,
    private readonly onStall: () => void,
  ) {}

  /** Call it after each write. */
  checkLength(): void {
    const { stdin } = this;
    if (this.isWatching || stdin.writableLength <= MAX_BACKLOG_BYTES) return;
    this.isWatching = true;
    const { promise, resolve } = Promise.withResolvers<undefined>();
    pendingDrains.add(promise);
    const settle = (isStalled: boolean): void => {
      this.isStalled = isStalled;
      pendingDrains.delete(promise);
      resolve(undefined);
      if (isStalled) this.onStall();
    };
    const timer = setTimeout(settle, STALL_TIMEOUT_MS, true).unref();
    const stopWatching = (): void => {
      clearTimeout(timer);
      stdin.off('drain', stopWatching).off('close', stopWatching);
      this.isWatching = false;
      settle(false);
    };
    stdin.on('drain', stopWatching).on('close', stopWatching);
  }
}
