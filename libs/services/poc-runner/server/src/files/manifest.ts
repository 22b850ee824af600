import { GroundworkError } from '@groundwork/contracts';
import { decodeText } from '@groundwork/files';
import type { File } from '@groundwork/git';
import * as z from 'zod';

/** Decodes the file's content, and strips a byte order mark. */
export function decodeFile({ content }: File): string {
  return decodeText(content, { fatal: false });
}

/** Parses and validates a manifest such as package.json. A missing file is parsed as `{}`. */
export function readManifest<T>(
  path: string,
  file: File | undefined,
  parse: (text: string) => unknown,
  schema: z.ZodType<T>,
): T {
  try {
    return schema.parse(file ? parse(decodeText(file.content)) : {});
  } catch (cause) {
    throw new GroundworkError(
      {
        code: 'VALIDATION_ERROR',
        message: `${path} cannot be read: ${cause instanceof z.ZodError ? z.prettifyError(cause) : String(cause)}`,
        suggestion: `Correct ${path}. Nothing has been written.`,
      },
      { cause },
    );
  }
}
