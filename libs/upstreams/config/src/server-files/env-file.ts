import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { isWithin } from '@groundwork/files';
import { parse } from 'dotenv';
import { readConfinedFile } from '../mcp-files/confined-file';
import { requireRegularFile } from './entry-errors';
import type { ListedServer } from './listed-servers';

export interface EnvFile {
  readonly path: string;
  readonly variables: Readonly<Record<string, string>>;
  /** Set if the file cannot be read. `path` is still needed, because a gateway watches it for a fix. */
  readonly error?: GroundworkError;
}

export function readEnvFile(path: string, { checkout }: ListedServer, { limits }: Settings): EnvFile {
  try {
    requireRegularFile(path, limits);
    const confinedTo = checkout !== undefined && isWithin(checkout, path) ? checkout : undefined;
    // The default parser takes quadratic time over blank lines.
    return { path, variables: parse(readConfinedFile(path, confinedTo), { fast: true }) };
  } catch (error) {
    if (error instanceof GroundworkError) return { path, variables: {}, error };
    throw error;
  }
}
