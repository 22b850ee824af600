import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import { parseBlobPointer } from './portable-entry';
import { ABSENT, type Storage } from './storage';

const ORPHANS_ID = 'orphans';
/** Far longer than the time between writing a blob's content and writing its pointer. */
const COLLECTION_INTERVAL_MS = 86_400_000;

const Orphans = z.object({ markedAt: z.number(), contentIds: z.array(z.string()) });

/**
 * Removes the content that an interrupted blob write or deletion left without a pointer. Content is marked in one
 * run and removed in the next, a day or more later, so a write in progress loses nothing.
 */
export async function collectOrphanContent(storage: Storage): Promise<void> {
  const entry = await storage.read(ORPHANS_ID);
  const previous = Orphans.safeParse(tryParseJson(entry?.json ?? '')).data;
  if (previous && Date.now() - previous.markedAt < COLLECTION_INTERVAL_MS) return;
  const allIds = await storage.listContent();
  const referencedIds = new Set((await storage.list('blobs')).map((blob) => parseBlobPointer(blob)?.content));
  const contentIds = allIds.filter((id) => !referencedIds.has(id));
  const json = JSON.stringify({ markedAt: Date.now(), contentIds });
  if ((await storage.write(ORPHANS_ID, json, entry?.revision ?? ABSENT)) === undefined) return;
  for (const id of new Set(contentIds).intersection(new Set(previous?.contentIds)))
    await storage.removeContent(id);
}

/** A restore reuses content ids, so it clears the marks before it writes. */
export async function clearOrphanMarks(storage: Storage): Promise<void> {
  const entry = await storage.read(ORPHANS_ID);
  if (entry) await storage.remove(ORPHANS_ID, entry.revision);
}
