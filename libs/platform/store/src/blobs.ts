import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { GroundworkError } from '@groundwork/contracts';
import { BlobPointer, matchesPointer } from './blob-pointer';
import { Collection } from './collection';
import { collectOrphanContent } from './orphan-content';
import { enforceSize, type StoreContext } from './store-context';

export interface BlobMetadata {
  readonly key: string;
  readonly owner: string;
  readonly size: number;
}

/** Stores binary values that are too large for a record, by key. */
export class Blobs {
  private readonly pointers: Collection<BlobPointer>;

  constructor(
    keyPrefix: string,
    private readonly context: StoreContext,
  ) {
    this.pointers = new Collection(keyPrefix, BlobPointer, context);
  }

  /** The last writer wins. To avoid a lost update, write to a new key and reference that key from a record. */
  async put(key: string, owner: string, bytes: Uint8Array): Promise<void> {
    enforceSize(this.context.settings, 'blobBytes', bytes.length);
    const storage = await this.context.storage();
    const pointer = { content: randomUUID(), size: bytes.length, crc32: crc32(bytes) };
    await collectOrphanContent(storage).catch((error: unknown) =>
      this.context.log.warn({ err: error }, 'Unreferenced blob content could not be removed'),
    );
    await storage.writeContent(pointer.content, bytes);
    for (;;) {
      const previous = await this.pointers.get(key);
      const written = await (previous
        ? this.pointers.replace({ ...previous, owner }, pointer)
        : this.pointers.create(key, owner, pointer));
      if (written) return previous && storage.removeContent(previous.value.content);
    }
  }

  async get(key: string): Promise<Uint8Array | undefined> {
    const pointer = await this.pointers.get(key);
    if (!pointer) return undefined;
    const bytes = await (await this.context.storage()).readContent(pointer.value.content);
    if (matchesPointer(bytes, pointer.value)) return bytes;
    if ((await this.pointers.get(key))?.revision !== pointer.revision) return this.get(key);
    throw new GroundworkError({
      code: 'STORAGE_FAILED',
      message: `The stored blob ${JSON.stringify(key)} is corrupt: its ${bytes.length} bytes do not match the stored size (${pointer.value.size}) and checksum.`,
      suggestion: 'Restore it from a backup.',
    });
  }

  async list(filter?: { owner?: string }): Promise<BlobMetadata[]> {
    return (await this.pointers.list(filter)).map(({ key, owner, value }) => ({
      key,
      owner,
      size: value.size,
    }));
  }

  async delete(key: string): Promise<boolean> {
    const pointer = await this.pointers.get(key);
    if (!pointer) return false;
    if (!(await this.pointers.delete(key, pointer.revision))) return this.delete(key);
    await (await this.context.storage()).removeContent(pointer.value.content);
    return true;
  }
}
