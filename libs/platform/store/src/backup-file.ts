import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { readLines } from '@groundwork/text';
import * as z from 'zod';
import { FORMAT, rejectNewerFormat } from './format';
import { SERVICE_NAME } from './open-storage';

const Header = z.object({ type: z.literal('groundwork-backup'), format: z.int() });
const service = z.string().regex(SERVICE_NAME);

const Line = z.discriminatedUnion('type', [
  /** The chunks of one blob's content are consecutive and in order. */
  z.object({ type: z.literal('chunk'), service, content: z.uuid(), base64: z.string() }),
  z.object({
    type: z.literal('entry'),
    service,
    id: z.string(),
    json: z.string(),
  }),
]);
export type BackupLine = z.infer<typeof Line>;

/** Writes gzipped JSON lines to a new file that only its owner can read. gzip's checksum detects later corruption. */
export async function writeBackupFile(
  file: string,
  lines: AsyncIterable<BackupLine>,
  signal: AbortSignal | undefined,
): Promise<void> {
  await using handle = await open(file, 'wx', 0o600);
  async function* serializeLines(): AsyncGenerator<string> {
    yield `${JSON.stringify({ type: Header.shape.type.value, format: FORMAT })}\n`;
    for await (const line of lines) yield `${JSON.stringify(line)}\n`;
  }
  const writeChunks = async (compressed: AsyncIterable<Buffer>): Promise<void> => {
    for await (const bytes of compressed) await handle.appendFile(bytes);
  };
  await pipeline(serializeLines(), createGzip({ level: constants.Z_BEST_SPEED }), writeChunks, { signal });
  await handle.sync();
}

export async function* readBackupFile(file: string): AsyncGenerator<BackupLine> {
  const compressed = createReadStream(file);
  const input = compressed.pipe(createGunzip());
  compressed.on('error', (error) => input.destroy(error));
  let header: z.infer<typeof Header> | undefined;
  try {
    for await (const line of readLines(input)) {
      if (header) {
        yield Line.parse(JSON.parse(line));
      } else {
        header = Header.parse(JSON.parse(line));
        rejectNewerFormat(file, header.format);
      }
    }
    if (!header) throw new Error('it is empty');
  } catch (cause) {
    if (cause instanceof GroundworkError) throw cause;
    const isMalformed = cause instanceof z.ZodError || cause instanceof SyntaxError;
    throw createInvalidBackupError(
      file,
      isMalformed ? 'its content is not in the backup format' : getRootMessage(cause),
    );
  } finally {
    compressed.destroy();
  }
}

export function createInvalidBackupError(file: string, reason: string): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `${file} cannot be read as a complete Groundwork backup: ${reason}.`,
    suggestion: 'Pass an unmodified, gzipped file that "groundwork backup" wrote.',
  });
}
