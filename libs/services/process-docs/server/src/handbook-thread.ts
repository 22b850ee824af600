import { LOGGER, SETTINGS } from '@groundwork/host';
import type { Logger } from '@groundwork/telemetry';
import { Thread } from '@groundwork/threads';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Handbook, HandbookSettings } from './handbook';
import type { Settings } from './settings';

/**
 * Runs the `Handbook` on a worker thread, which starts with the first call. Reading a large document or
 * indexing takes seconds, and a replica whose event loop stalls that long misses its heartbeats.
 */
@Injectable()
export class HandbookThread extends Thread<Handbook, string> implements OnApplicationShutdown {
  constructor(@Inject(SETTINGS) settings: Settings, @Inject(LOGGER) log: Logger) {
    const { home, project, processes, checklists, limits } = settings;
    const workerData: HandbookSettings = { home, project, processes, checklists, limits };
    super({
      worker: 'handbook',
      subject: 'The handbook',
      workerData,
      log,
      onNotification: (text) => log.warn(text),
    });
  }

  /** This hook runs after the transport has drained its calls. An interrupted index write rolls back. */
  onApplicationShutdown(): Promise<void> {
    return this.stop();
  }
}
