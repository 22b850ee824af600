import { createHash } from 'node:crypto';
import type { Settings } from '@groundwork/config';
import * as z from 'zod';
import { isTable } from '../mcp-files/syntax';
import type { DefinedServer } from './define-server';
import type { ListedServer } from './listed-servers';
import { isCredential } from './secrets';
import { getTrustFile } from './sources';
import { StateList } from './state-list';

const TrustRecord = z.object({
  project: z.string(),
  file: z.string(),
  name: z.string(),
  fingerprint: z.string(),
  trustedAt: z.string(),
});
type TrustRecord = z.infer<typeof TrustRecord>;

/** The entries of this project's files that a user has seen and accepted. */
export class TrustStore {
  private readonly list: StateList<TrustRecord>;
  private records: TrustRecord[] | undefined;

  constructor(private readonly settings: Settings) {
    this.list = new StateList(settings, getTrustFile(settings), TrustRecord);
  }

  get all(): readonly TrustRecord[] {
    return (this.records ??= this.list.read().filter(({ project }) => project === this.settings.project));
  }

  findRecord({ file, name }: ListedServer): TrustRecord | undefined {
    return this.all.find((record) => record.file === file && record.name === name);
  }

  isTrusted(server: DefinedServer): boolean {
    const { listed } = server;
    return (
      listed.checkout === undefined || this.findRecord(listed)?.fingerprint === computeFingerprint(server)
    );
  }

  trust(server: DefinedServer): void {
    const { checkout: project, file, name } = server.listed;
    if (project === undefined) return;
    this.list.replace(
      (record) => record.project === project && record.file === file && record.name === name,
      {
        project,
        file,
        name,
        fingerprint: computeFingerprint(server),
        trustedAt: new Date().toISOString(),
      },
    );
    this.records = undefined;
  }

  /** Revokes the trust of `names` in `file`, or in all of the project's files if it is omitted. */
  revoke(names: readonly string[], file?: string): void {
    this.list.replace(
      (record) =>
        record.project === this.settings.project &&
        names.includes(record.name) &&
        record.file === (file ?? record.file),
    );
    this.records = undefined;
  }
}

/** Hashes every input from the checkout that affects what runs. Formatting, comments and credential values are excluded. */
function computeFingerprint({ listed, defaults, envFile }: DefinedServer): string {
  const entry = toCanonicalJson(listed.entry);
  // A shell command in the entry could execute the variable's value.
  const isInert = (name: string): boolean =>
    isCredential(name) && !entry.includes(`$${name}`) && !entry.includes(`\${${name}`);
  const variables = Object.entries(envFile?.variables ?? {}).map(([name, value]) => [
    name,
    isInert(name) || value,
  ]);
  return createHash('sha256')
    .update(toCanonicalJson([entry, defaults, envFile?.path, Object.fromEntries(variables)]))
    .digest('hex');
}

function toCanonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, member: unknown) => {
    if (typeof member === 'bigint') return String(member);
    return isTable(member)
      ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)))
      : member;
  });
}
