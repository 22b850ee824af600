import { hash } from 'node:crypto';
import path from 'node:path';
import type { Settings } from '@groundwork/config';
import { VERSION } from '@groundwork/contracts';

/**
 * `identity` holds every input of the index. The hash includes the release, which may parse files
 * differently.
 */
export function getIndexLocation(settings: Pick<Settings, 'home'>, kind: string, identity: unknown): string {
  const digest = hash('sha256', JSON.stringify([VERSION, identity]));
  return path.join(settings.home, 'indexes', `${kind}-${digest.slice(0, 16)}`);
}
