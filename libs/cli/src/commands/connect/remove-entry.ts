import { existsSync } from 'node:fs';
import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { readServers, saveServer } from '@groundwork/upstreams/config';
import { parseGroundworkEntry } from './merge-entry';
import { type MoveBackResult, moveServersBack } from './move-back';
import type { EntryLocation } from './move-types';

export interface Removal extends MoveBackResult {
  readonly removed: boolean;
}

/** Undoes `connect`. Keeps the entry if a moved server cannot be restored, because the client would lose that server. */
export function removeEntry(settings: Settings, { file, name, project }: EntryLocation): Removal {
  const createRejection = (reason: string, suggestion: string): GroundworkError =>
    new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `The entry "${name}" in ${file.path} ${reason}, so it was not removed.`,
      suggestion,
    });
  const entry = readServers(file).get(name);
  const parsedEntry = parseGroundworkEntry(entry);
  if (entry !== undefined && !parsedEntry)
    throw createRejection(
      'was not written by connect',
      'Name the right entry with --name, or remove it by hand.',
    );
  const entryProject = parsedEntry?.project ?? project;
  if (entryProject !== project && existsSync(entryProject))
    throw createRejection(
      `belongs to the project ${entryProject}`,
      "Run this there, or name this project's entry with --name.",
    );

  const moveBackResult = moveServersBack(settings, file, entryProject);
  const removed =
    entry !== undefined && moveBackResult.left.length === 0 && saveServer(file, name, undefined);
  return { ...moveBackResult, removed };
}
