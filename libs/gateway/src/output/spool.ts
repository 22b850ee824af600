import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, openSync, readSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const READ_BYTES = 262_144;

/**
 * A FIFO of bytes in a temporary file that has no name, so that nothing is left after a crash. Writes are synchronous,
 * because asynchronous ones would queue in memory when results arrive faster than the disk takes them.
 */
export class Spool {
  /** The total number of bytes appended, including those already read. */
  byteCount = 0;
  private descriptor: number | undefined;
  private fileBytes = 0;
  private readOffset = 0;
  /** In-memory chunks that follow the file's content, used after a write to the file has failed. */
  private readonly overflow: Buffer[] = [];

  constructor(private readonly onWriteError: (error: unknown) => void) {}

  append(data: string | Uint8Array): void {
    const byteCount = Buffer.byteLength(data);
    this.byteCount += byteCount;
    if (this.overflow.length === 0) {
      try {
        appendFileSync((this.descriptor ??= openUnlinkedFile()), data);
        this.fileBytes += byteCount;
        return;
      } catch (error) {
        this.onWriteError(error);
      }
    }
    this.overflow.push(Buffer.from(data));
  }

  /** Returns the next chunk, or undefined when all has been read. */
  read(): Buffer | undefined {
    if (this.descriptor === undefined || this.readOffset === this.fileBytes) return this.overflow.shift();
    const chunk = Buffer.allocUnsafe(Math.min(READ_BYTES, this.fileBytes - this.readOffset));
    const byteCount = readSync(this.descriptor, chunk, 0, chunk.length, this.readOffset);
    this.readOffset += byteCount;
    return chunk.subarray(0, byteCount);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }
}

function openUnlinkedFile(): number {
  const file = path.join(tmpdir(), `groundwork-output-${randomUUID()}`);
  const descriptor = openSync(file, 'ax+', 0o600);
  unlinkSync(file);
  return descriptor;
}
