import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { ensureStateDirectory, removeDirectory } from '@groundwork/files';
import { LOGGER, SETTINGS, STORE } from '@groundwork/host';
import type { Store } from '@groundwork/store';
import type { Logger } from '@groundwork/telemetry';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { Settings } from '../settings';
import { ProjectStore } from './project-store';

const INTERVAL_MS = 60_000;

/** On NATS, removes this replica's copies of projects that were deleted through another replica. */
@Injectable()
export class DirectoryCleaner implements OnModuleInit, OnModuleDestroy {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(STORE) private readonly store: Store,
    @Inject(LOGGER) private readonly log: Logger,
  ) {}

  onModuleInit(): void {
    if (this.settings.natsUrl === undefined) return;
    const clean = (): void =>
      void this.removeDeleted().catch((error: unknown) =>
        this.log.warn({ err: error }, 'Could not remove the directories of deleted projects'),
      );
    this.timer = setInterval(clean, INTERVAL_MS).unref();
    clean();
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  /**
   * Requires a tombstone. A missing record is not enough: the directory may belong to another store, or the
   * record may be lost.
   */
  private async removeDeleted(): Promise<void> {
    const projectStore = new ProjectStore(this.store, this.settings);
    const root = ensureStateDirectory(this.settings, 'projects');
    for (const name of await readdir(root))
      if (await projectStore.isDeleted(name)) await removeDirectory(path.join(root, name));
  }
}
