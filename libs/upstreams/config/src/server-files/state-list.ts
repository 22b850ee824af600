import type { Settings } from '@groundwork/config';
import { ensureStateDirectory, readTextFile, replaceTextFile } from '@groundwork/files';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import { createEntryError } from './entry-errors';

const VERSION = 1;

/** A list of server records in a state file. A file that cannot be parsed is never overwritten. */
export class StateList<T> {
  constructor(
    private readonly settings: Settings,
    private readonly file: string,
    private readonly record: z.ZodType<T>,
  ) {}

  read(): T[] {
    const text = readTextFile(this.file);
    if (text === '') return [];
    const stored = z
      .object({ version: z.literal(VERSION), servers: z.array(this.record) })
      .safeParse(tryParseJson(text));
    if (stored.success) return stored.data.servers;
    throw createEntryError(
      `${this.file} is damaged, or was written by a newer Groundwork.`,
      'Update Groundwork, or correct the file, or put it aside to start afresh.',
    );
  }

  /** Drops the records that match, and adds the given ones, in one write. */
  replace(matches: (record: T) => boolean, ...added: T[]): void {
    const servers = [...this.read().filter((record) => !matches(record)), ...added];
    ensureStateDirectory(this.settings);
    replaceTextFile(this.file, `${JSON.stringify({ version: VERSION, servers }, undefined, 2)}\n`);
  }
}
