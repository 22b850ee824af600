import { randomBytes } from 'node:crypto';
import { getPermissions, isSubjectToAccessRules } from '@groundwork/access';
import type { Caller } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import { DiscoveryRecord } from '@groundwork/discovery-enricher/contract';
import { SETTINGS, STORE } from '@groundwork/host';
import type { Collection, Job, Store, StoredRecord } from '@groundwork/store';
import { formatDidYouMean } from '@groundwork/text';
import { Inject, Injectable } from '@nestjs/common';
import * as z from 'zod';
import type { Settings } from '../settings';
import { toTextKey } from './deduplicate';
import { validateContent } from './validate-content';

const MAX_CANDIDATES = 5;

const StoredDiscovery = DiscoveryRecord.extend({ format: z.literal(1) });
type StoredDiscovery = z.infer<typeof StoredDiscovery>;

/** Returns the changed fields. It is called again after a concurrent write. */
type DiscoveryUpdate = (latest: DiscoveryRecord) => Partial<DiscoveryRecord>;

/**
 * Stores discoveries. Another caller's discovery is reported as not found, unless an access rule shares it.
 */
@Injectable()
export class Discoveries {
  private readonly records: Collection<StoredDiscovery>;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(STORE) store: Store,
  ) {
    this.records = store.collection('discoveries', StoredDiscovery);
  }

  async create(caller: Caller, company: string, initialize: DiscoveryUpdate): Promise<DiscoveryRecord> {
    for (;;) {
      const record = this.applyChange(createEmptyDiscovery(company), initialize);
      if (await this.records.create(record.id, caller.id, record)) return record;
    }
  }

  async list(caller: Caller): Promise<DiscoveryRecord[]> {
    return (await this.records.list())
      .filter((record) => this.isAccessible(caller, record))
      .map(({ value }) => value)
      .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  }

  async get(caller: Caller, id: string): Promise<DiscoveryRecord> {
    return (await this.find(caller, id)).value;
  }

  async update(caller: Caller, id: string, change: DiscoveryUpdate): Promise<DiscoveryRecord> {
    await this.find(caller, id);
    const written = await this.records.update(id, (_, latest) =>
      this.applyChange(this.requireAccess(caller, id, latest).value, change),
    );
    return this.requireAccess(caller, id, written).value;
  }

  /** Updates the discovery whose id is `job.key`. Does nothing if that discovery was deleted. */
  async updateFromJob<State>(job: Job<State>, change: DiscoveryUpdate): Promise<void> {
    await job.update(this.records, job.key, (latest) => this.applyChange(latest, change));
  }

  async delete(
    caller: Caller,
    id: string,
    confirm: (record: DiscoveryRecord) => Promise<void>,
  ): Promise<void> {
    const { owner, value } = await this.find(caller, id);
    if (owner !== caller.id && isSubjectToAccessRules(caller)) {
      throw new GroundworkError({
        code: 'FORBIDDEN',
        message: `The discovery ${id} is shared with you, but only its owner can delete it.`,
        suggestion: 'Ask the user who started it.',
      });
    }
    await confirm(value);
    await this.records.delete(id);
  }

  private applyChange(before: StoredDiscovery, change: DiscoveryUpdate): StoredDiscovery {
    const after = { ...before, ...change(before), updatedAt: new Date().toISOString() };
    validateContent(before, after, this.settings.discovery.characters);
    return after;
  }

  private isAccessible(caller: Caller, { key, owner }: StoredRecord<StoredDiscovery>): boolean {
    return owner === caller.id || getPermissions(caller, this.settings).shares('discoveries', key);
  }

  private async find(caller: Caller, id: string): Promise<StoredRecord<StoredDiscovery>> {
    const record = await this.records.get(id);
    if (record && this.isAccessible(caller, record)) return record;
    throw createNotFoundError(id, await this.list(caller));
  }

  private requireAccess(
    caller: Caller,
    id: string,
    record: StoredRecord<StoredDiscovery> | undefined,
  ): StoredRecord<StoredDiscovery> {
    if (record && this.isAccessible(caller, record)) return record;
    throw createNotFoundError(id);
  }
}

/** Suggests ids, because users often enter the company name or a prefix of the id. */
function createNotFoundError(id: string, visible: readonly DiscoveryRecord[] = []): GroundworkError {
  const input = id.slice(0, 100);
  const inputKey = toTextKey(input);
  const candidates = visible
    .filter(
      (discovery) =>
        inputKey && [discovery.id, discovery.company].some((name) => toTextKey(name).includes(inputKey)),
    )
    .slice(0, MAX_CANDIDATES)
    .map((discovery) => `"${discovery.id}"`);
  const hint =
    candidates.length > 0
      ? ` Did you mean ${candidates.join(' or ')}?`
      : formatDidYouMean(
          input,
          visible.map((discovery) => discovery.id),
        );
  return new GroundworkError({
    code: 'DISCOVERY_NOT_FOUND',
    message: `There is no discovery "${input}".${hint}`,
    suggestion: 'Call list_discoveries to list your discovery ids.',
  });
}

function createEmptyDiscovery(company: string): StoredDiscovery {
  const words = company
    .slice(0, 200)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const name = words?.slice(0, 3).join('-').slice(0, 32).replace(/-$/, '') ?? 'discovery';
  const now = new Date().toISOString();
  return {
    format: 1,
    id: `${name}-${randomBytes(3).toString('hex')}`,
    company,
    description: '',
    challenges: [],
    constraints: [],
    successMeasures: [],
    enrichment: {},
    sourcesUsed: [],
    skipped: [],
    ideas: [],
    createdAt: now,
    updatedAt: now,
  };
}
