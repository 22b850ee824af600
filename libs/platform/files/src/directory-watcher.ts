import { type FSWatcher, watch } from 'node:fs';
import { resolveRealDirectory } from './file-metadata';

const MIN_SCAN_TTL_MS = 900;
/** A scan stays valid for this multiple of its duration, so that periodic rescans take at most 1% of the time. */
const SCAN_TTL_FACTOR = 100;
/** Linux drops events once 16,384 are queued, and Node does not report the overflow. */
const MAX_EVENTS = 8000;

/** Tracks whether a scan of some directories is still valid, and which directories have changed since the scan. */
export class DirectoryWatcher {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly changedDirectories = new Set<string>();
  private readonly realRoots: readonly (string | undefined)[];
  private readonly scanStartedAt = performance.now();
  private scanExpiresAt = 0;
  private eventCount = 0;
  private isPollingOnly = false;

  constructor(private readonly roots: readonly string[]) {
    this.realRoots = roots.map(resolveRealDirectory);
  }

  add(directory: string): void {
    if (this.watchers.has(directory)) return;
    const onChange = (): void => {
      this.eventCount++;
      this.changedDirectories.add(directory);
    };
    const onError = (): void => {
      onChange();
      this.switchToPolling();
    };
    try {
      this.watchers.set(directory, watch(directory, { persistent: false }, onChange).on('error', onError));
    } catch (error) {
      // A missing or unreadable directory has no events to miss. Any other error means that the system is out of
      // watches.
      if (!/^\w+: (ENOENT|ENOTDIR|EACCES)/.test(String(error))) this.switchToPolling();
    }
  }

  remove(directory: string): void {
    this.watchers.get(directory)?.close();
    this.watchers.delete(directory);
  }

  /** Sets the scan's expiry. Every scan expires, because network and container mounts may emit no events. */
  markScanned(): void {
    const now = performance.now();
    const ttlMs = this.isPollingOnly ? 0 : (now - this.scanStartedAt) * SCAN_TTL_FACTOR;
    this.scanExpiresAt = now + Math.max(MIN_SCAN_TTL_MS, ttlMs);
  }

  /** Whether any watched directory may have changed since the scan. */
  isStale(): boolean {
    return this.changedDirectories.size > 0 || this.isScanExpired() || this.mayHaveMissedChanges();
  }

  isScanExpired(): boolean {
    return performance.now() > this.scanExpiresAt;
  }

  mayHaveMissedChanges(): boolean {
    if (this.eventCount > MAX_EVENTS || (this.isPollingOnly && this.isScanExpired())) return true;
    // Creating a root, or retargeting a symlink to it, emits no event inside the root.
    return this.roots.some((root, index) => resolveRealDirectory(root) !== this.realRoots[index]);
  }

  /** Returns and clears the directories that have changed since the previous call. */
  takeChanged(): string[] {
    const directories = [...this.changedDirectories];
    this.changedDirectories.clear();
    return directories;
  }

  close(): void {
    for (const watcher of this.watchers.values()) watcher.close();
  }

  /** Stops relying on file system events, so that the scan expires after the minimum time. */
  switchToPolling(): void {
    this.isPollingOnly = true;
    this.scanExpiresAt = Math.min(this.scanExpiresAt, performance.now() + MIN_SCAN_TTL_MS);
  }
}
