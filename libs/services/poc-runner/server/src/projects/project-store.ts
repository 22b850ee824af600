import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { getPermissions, isSubjectToAccessRules } from '@groundwork/access';
import { type Caller, LOCAL_USER } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import type { Blobs, Collection, Job, Store, StoredRecord } from '@groundwork/store';
import * as z from 'zod';
import type { Settings } from '../settings';
import { getDirectoryName } from './checkout';
import { ProjectRecord } from './project-record';

/** Identifies a project whose access check has passed. */
export interface ProjectKey {
  readonly owner: string;
  readonly name: string;
  readonly id: string;
}

const Tombstone = z.object({ format: z.literal(1), name: z.string(), id: z.string() });

/**
 * Stores each project as a record and a git bundle, shared by all replicas. Project names are unique per
 * owner.
 */
export class ProjectStore {
  private readonly records: Collection<ProjectRecord>;
  private readonly bundles: Blobs;
  /** Keyed by the name of the project's default directory, so that each replica can remove its copy. */
  private readonly tombstones: Collection<z.infer<typeof Tombstone>>;

  /** If `job` is given, record updates succeed only while this process holds the job's lease. */
  constructor(
    store: Store,
    private readonly settings: Settings,
    private readonly job?: Pick<Job<unknown>, 'update'>,
  ) {
    this.records = store.collection('projects', ProjectRecord);
    this.bundles = store.blobs('project-history');
    this.tombstones = store.collection('deleted-projects', Tombstone);
  }

  /** This method and `find` are the only access checks for projects. */
  async list(caller: Caller): Promise<ProjectRecord[]> {
    const owned = await this.records.list({ owner: getOwnerId(caller) });
    const names = new Set(owned.map(({ value }) => value.name));
    const shared = (await this.listShared(caller)).filter(({ value }) => !names.has(value.name));
    return [...owned, ...shared].map(({ value }) => value);
  }

  /**
   * Lists the projects of all owners without an access check, for callers with direct access to the store.
   */
  async listAll(): Promise<{ key: ProjectKey; record: ProjectRecord }[]> {
    return (await this.records.list()).map(({ owner, value: record }) => ({
      key: { owner, name: record.name, id: record.id },
      record,
    }));
  }

  async isOwnedName(caller: Caller, name: string): Promise<boolean> {
    return (await this.records.get(toRecordKey({ owner: getOwnerId(caller), name }))) !== undefined;
  }

  /** If the caller owns a project with the same name as a shared one, the caller's project is used. */
  async find(caller: Caller, name: string): Promise<ProjectKey | undefined> {
    const owned = await this.records.get(toRecordKey({ owner: getOwnerId(caller), name }));
    const [stored, ...others] = owned
      ? [owned]
      : (await this.listShared(caller)).filter(({ value }) => value.name === name);
    if (others.length > 0) throw createAmbiguousNameError(name);
    return stored && { owner: stored.owner, name, id: stored.value.id };
  }

  async read(key: ProjectKey): Promise<ProjectRecord> {
    return requireRecord(key, await this.records.get(toRecordKey(key)));
  }

  /** Reads the record and its matching bundle. Retries if a concurrent iteration replaces both. */
  async readWithBundle(key: ProjectKey): Promise<{ record: ProjectRecord; bundle: Uint8Array }> {
    const record = await this.read(key);
    const bundle = await this.bundles.get(record.bundle);
    if (bundle) return { record, bundle };
    if ((await this.read(key)).bundle !== record.bundle) return this.readWithBundle(key);
    throw new GroundworkError({
      code: 'INTERNAL_ERROR',
      message: `The history of ${key.name} is missing from the store.`,
      suggestion: 'Restore the store from a backup.',
    });
  }

  /** Returns undefined if the owner already has a project with that name. */
  async create(
    caller: Caller,
    draft: Omit<ProjectRecord, 'bundle' | 'bundleBytes'>,
    history: Uint8Array,
  ): Promise<ProjectKey | undefined> {
    const owner = getOwnerId(caller);
    const key = { owner, name: draft.name, id: draft.id };
    const bundle = await this.putBundle(key, history);
    if (await this.records.create(toRecordKey(key), owner, { ...draft, bundle, bundleBytes: history.length }))
      return key;
    await this.bundles.delete(bundle);
    return undefined;
  }

  /** `change` may be called several times. If it throws, the record is unchanged. */
  async update(key: ProjectKey, change: (record: ProjectRecord) => ProjectRecord): Promise<ProjectRecord> {
    const updatedAt = new Date().toISOString();
    const applyChange = (_value: ProjectRecord, old: StoredRecord<ProjectRecord>): ProjectRecord => ({
      ...change(requireRecord(key, old)),
      updatedAt,
    });
    const stored = await (
      this.job?.update(this.records, toRecordKey(key), applyChange) ??
      this.records.update(toRecordKey(key), applyChange)
    ).catch(
      replaceTooLargeError(() =>
        createTooLargeError(
          `The list of the tests of ${key.name}`,
          'Have fewer tests, or shorter names',
          'recordBytes',
        ),
      ),
    );
    return requireRecord(key, stored);
  }

  /**
   * Compare-and-set: returns undefined and changes nothing if the stored history differs from that of
   * `expected`.
   */
  async advanceHistory(
    key: ProjectKey,
    expected: ProjectRecord,
    history: Uint8Array | undefined,
    change: (record: ProjectRecord) => ProjectRecord,
  ): Promise<ProjectRecord | undefined> {
    const bundle = history ? await this.putBundle(key, history) : expected.bundle;
    const conflictError = new Error('The head has moved.');
    const advanced = await this.update(key, (record) => {
      if (!isDeepStrictEqual(getHistoryVersion(record), getHistoryVersion(expected))) throw conflictError;
      return { ...change(record), bundle, bundleBytes: history?.length ?? expected.bundleBytes };
    }).catch((error: unknown) => {
      // After any other error the write may still have succeeded, so both bundles are kept.
      if (error !== conflictError) throw error;
      return undefined;
    });
    if (history) await this.bundles.delete(advanced ? expected.bundle : bundle);
    return advanced;
  }

  /** Returns whether the project of `directoryName` was deleted and not restored. */
  async isDeleted(directoryName: string): Promise<boolean> {
    const tombstone = await this.tombstones.get(directoryName);
    if (!tombstone) return false;
    const key = { owner: tombstone.owner, name: tombstone.value.name, id: tombstone.value.id };
    return (await this.records.get(toRecordKey(key)))?.value.id !== key.id;
  }

  async delete(key: ProjectKey): Promise<void> {
    if (this.settings.natsUrl !== undefined)
      await this.tombstones.create(getDirectoryName(key), key.owner, {
        format: 1,
        name: key.name,
        id: key.id,
      });
    for (let deleted = false; !deleted;) {
      const stored = await this.records.get(toRecordKey(key));
      requireRecord(key, stored);
      deleted = await this.records.delete(toRecordKey(key), stored?.revision);
    }
    for (const blob of await this.bundles.list({ owner: key.owner }))
      if (blob.key.startsWith(key.id)) await this.bundles.delete(blob.key);
  }

  private async listShared(caller: Caller): Promise<StoredRecord<ProjectRecord>[]> {
    if (!isSubjectToAccessRules(caller) || this.settings.access.rules.every(({ pocs }) => pocs.length === 0))
      return [];
    const permissions = getPermissions(caller, this.settings);
    return (await this.records.list()).filter(
      ({ owner, value }) => owner !== getOwnerId(caller) && permissions.shares('pocs', value.name),
    );
  }

  private async putBundle({ id, name, owner }: ProjectKey, history: Uint8Array): Promise<string> {
    const bundle = `${id}/${randomUUID()}`;
    await this.bundles
      .put(bundle, owner, history)
      .catch(replaceTooLargeError(() => createHistoryTooLargeError(name)));
    return bundle;
  }
}

/** The gateway's static token belongs to the local user, so both callers own the same projects. */
export function getOwnerId({ id }: Caller): string {
  return id === 'token' ? LOCAL_USER.id : id;
}

function getHistoryVersion({ head, branch, bundle, refs, iterations }: ProjectRecord): unknown[] {
  return [head, branch, bundle, refs?.checkedOut, iterations.at(-1)?.number];
}

function toRecordKey({ owner, name }: Omit<ProjectKey, 'id'>): string {
  return JSON.stringify([owner, name]);
}

function requireRecord(
  { id, name }: ProjectKey,
  stored: StoredRecord<ProjectRecord> | undefined,
): ProjectRecord {
  if (stored?.value.id !== id) throw createProjectNotFoundError(name);
  return stored.value;
}

/** Replaces the store's generic TOO_LARGE error with one that names the oversized data. */
function replaceTooLargeError(createError: () => GroundworkError): (error: unknown) => never {
  return (error) => {
    throw error instanceof GroundworkError && error.code === 'TOO_LARGE' ? createError() : error;
  };
}

export function createHistoryTooLargeError(name: string): GroundworkError {
  return createTooLargeError(
    `The history of ${name}`,
    'Start a new project with its directory as the template',
    'blobBytes',
  );
}

function createTooLargeError(
  subject: string,
  suggestion: string,
  limit: 'recordBytes' | 'blobBytes',
): GroundworkError {
  return new GroundworkError({
    code: 'TOO_LARGE',
    message: `${subject} would be over the limit of store.${limit}. Nothing has been written.`,
    suggestion: `${suggestion}, or raise store.${limit} in config.yaml.`,
  });
}

function createAmbiguousNameError(name: string): GroundworkError {
  return new GroundworkError({
    code: 'AMBIGUOUS_NAME',
    message: `Several users share a project "${name}" with you.`,
    suggestion: "Ask the project's owner to fork it under another name with create_project.",
  });
}

export function createProjectNotFoundError(name: string, hint = ''): GroundworkError {
  return new GroundworkError({
    code: 'PROJECT_NOT_FOUND',
    message: `You have no project ${JSON.stringify(name.slice(0, 100))}.${hint}`,
    suggestion: 'list_projects gives the names, and create_project starts a new one.',
  });
}
