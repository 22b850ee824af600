import { randomUUID } from 'node:crypto';
import { GroundworkError } from '@groundwork/contracts';
import { SETTINGS, STORE } from '@groundwork/host';
import type { Blobs, Store } from '@groundwork/store';
import { Inject, Injectable } from '@nestjs/common';
import type { Settings } from './settings';

/** An older chunk is assumed to belong to an abandoned push. */
const CHUNK_TTL_MS = 3_600_000;

/**
 * Stores the chunks of bundles that exceed the request limit. They are in the shared store, so any replica
 * can push them.
 */
@Injectable()
export class StagedParts {
  readonly limits: { readonly partBytes: number; readonly bundleBytes: number };
  private readonly blobs: Blobs;

  constructor(@Inject(STORE) store: Store, @Inject(SETTINGS) settings: Settings) {
    this.blobs = store.blobs('parts');
    this.limits = {
      // Base64 adds a third, and the last request also lists the ids of the earlier chunks.
      partBytes: Math.ceil(settings.limits.requestBytes / 2),
      bundleBytes: settings.store.blobBytes,
    };
  }

  async add(owner: string, bytes: Uint8Array): Promise<string> {
    for (const { key } of await this.blobs.list())
      if (Date.now() - Number.parseInt(key) > CHUNK_TTL_MS) await this.blobs.delete(key);
    const part = `${Date.now()}-${randomUUID()}`;
    await this.blobs.put(`${part} ${owner}`, owner, bytes);
    return part;
  }

  /** Returns the chunks with the ids in `parts`, and deletes them from the store. */
  async readAndDelete(owner: string, parts: readonly string[]): Promise<Uint8Array[]> {
    const chunks: Uint8Array[] = [];
    for (const key of parts.map((part) => `${part} ${owner}`)) {
      const bytes = await this.blobs.get(key);
      if (!bytes) {
        throw new GroundworkError({
          code: 'VALIDATION_ERROR',
          message: 'A staged chunk of the history has expired or does not exist, so nothing was pushed.',
          suggestion: 'Publish again.',
        });
      }
      chunks.push(bytes);
      await this.blobs.delete(key);
    }
    return chunks;
  }
}
