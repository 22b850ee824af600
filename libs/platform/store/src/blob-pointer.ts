import { crc32 } from 'node:zlib';
import * as z from 'zod';

/** The pointer is written after its content, so a reader sees either the complete blob or no blob. */
export const BlobPointer = z.object({
  content: z.uuid(),
  size: z.int().nonnegative(),
  /** Absent in blobs that the first release stored. */
  crc32: z.int().optional(),
});
export type BlobPointer = z.infer<typeof BlobPointer>;

export function matchesPointer(bytes: Uint8Array, pointer: BlobPointer): boolean {
  return bytes.length === pointer.size && (pointer.crc32 === undefined || pointer.crc32 === crc32(bytes));
}
