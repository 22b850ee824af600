import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { ensureStateDirectory } from '@groundwork/files';

export function getTokenFile({ home }: Settings): string {
  return path.join(home, 'token');
}

/** The bearer token for HTTP: GROUNDWORK_TOKEN, or else one that is made once and kept in the state directory. */
export function getLocalToken(settings: Settings): string {
  if (settings.token !== undefined) return settings.token;
  const file = getTokenFile(settings);
  if (!existsSync(file)) {
    ensureStateDirectory(settings);
    createOnce(file, `${randomBytes(32).toString('base64url')}\n`);
  }
  const token = readFileSync(file, 'utf8').trim();
  if (token) return token;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `The token file ${file} is empty.`,
    suggestion: 'Delete it, and a new token will be made.',
  });
}

/** Of several processes that start at once, one wins, and none reads a half-written file. */
function createOnce(file: string, content: string): void {
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, content, { mode: 0o600 });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}
