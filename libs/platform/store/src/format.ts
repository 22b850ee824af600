import { GroundworkError } from '@groundwork/contracts';
import { ABSENT, type Storage } from './storage';

/**
 * Increment this when an older Groundwork would misread the stored data. The fixtures of older formats must still
 * open.
 */
export const FORMAT = 1;

export const FORMAT_ID = 'format';

export function rejectNewerFormat(description: string, format: number): void {
  if (format <= FORMAT) return;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `${description} is in format ${format}, and this version of Groundwork reads up to format ${FORMAT}.`,
    suggestion: 'Upgrade Groundwork. Nothing has been changed.',
  });
}

/** Writes the format version to a new store, and rejects a store that a newer Groundwork wrote. */
export async function checkFormat(service: string, storage: Storage): Promise<void> {
  const formatEntry = await storage.read(FORMAT_ID);
  if (formatEntry) return rejectNewerFormat(`The store of ${service}`, Number(formatEntry.json));
  if ((await storage.write(FORMAT_ID, String(FORMAT), ABSENT)) === undefined)
    await checkFormat(service, storage);
}
