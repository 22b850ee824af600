import { hash } from 'node:crypto';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import { BlobPointer, matchesPointer } from './blob-pointer';
import { MAX_ATTEMPTS_WITHOUT_PROGRESS } from './job-record';
import type { Entry, Storage } from './storage';

export type EntryText = Pick<Entry, 'id' | 'json'>;

/** The id of a record, a blob or a job. Other entries are the store's metadata, which no backup holds. */
export const ITEM_ID = /^(records|blobs|jobs)\.[a-z\d-]+\.[a-f\d]{64}$/;

const MAX_LISTED_NAMES = 20;

const Body = z.object({ key: z.string(), value: z.unknown().optional() });
const BlobBody = Body.extend({ value: BlobPointer });
const JobBody = Body.extend({ value: z.object({}) });

/** TypeScript's library does not declare JSON's access to source text yet. */
const SourceJson = JSON as unknown as {
  parse(
    text: string,
    revive: (key: string, value: unknown, context: { source?: string }) => unknown,
  ): unknown;
  rawJSON(source: string): unknown;
};

export function hashKey(key: string): string {
  return hash('sha256', JSON.stringify(key));
}

/** Whether `json` has the structure that `id` requires. */
export function isWellFormed({ id, json }: EntryText): boolean {
  const schema = id.startsWith('blobs.') ? BlobBody : id.startsWith('jobs.') ? JobBody : Body;
  return ITEM_ID.test(id) && schema.safeParse(tryParseJson(json)).success;
}

/** Whether `id` ends with the hash of the key in `json`, which must be well-formed. */
export function matchesKey({ id, json }: EntryText): boolean {
  return id.endsWith(hashKey(Body.parse(JSON.parse(json)).key));
}

/** Whether `entry` is well-formed and, for a blob, its content matches. */
export async function isIntact(entry: EntryText, storage: Storage): Promise<boolean> {
  if (!isWellFormed(entry)) return false;
  const pointer = parseBlobPointer(entry);
  return !pointer || matchesPointer(await storage.readContent(pointer.content), pointer);
}

/** Names an item by its key, or by its id if `json` is too corrupt to hold the key. */
export function getItemName(service: string, { id, json }: EntryText): string {
  const key = tryParseJson(/^\{"key":("(?:[^"\\]|\\.)*")/.exec(json)?.[1] ?? '');
  if (typeof key !== 'string' || !id.endsWith(hashKey(key))) return `${service} ${id}`;
  // A composite key is already JSON, and would be hard to read if it were quoted again.
  return `${service} ${id.split('.')[1] ?? ''} ${key.startsWith('["') ? key : JSON.stringify(key)}`;
}

export function formatNames(names: readonly string[]): string {
  const omittedCount = names.length - MAX_LISTED_NAMES;
  return [...names.slice(0, MAX_LISTED_NAMES), ...(omittedCount > 0 ? [`${omittedCount} more`] : [])].join(
    ', ',
  );
}

export function parseBlobPointer({ id, json }: EntryText): BlobPointer | undefined {
  return id.startsWith('blobs.') ? BlobBody.parse(JSON.parse(json)).value : undefined;
}

/** A job is backed up as interrupted: the original may have continued, so a restore must not start it. */
export function toPortableJson({ id, json }: EntryText): string {
  if (!id.startsWith('jobs.')) return json;
  // Each primitive keeps its source text, so no number is rounded.
  const { key, value, ...rest } = SourceJson.parse(json, (_key, parsed, { source }) =>
    source === undefined ? parsed : SourceJson.rawJSON(source),
  ) as { key: unknown; value: object };
  return JSON.stringify({
    key,
    value: { ...value, lease: undefined, fruitless: MAX_ATTEMPTS_WITHOUT_PROGRESS },
    ...rest,
  });
}
