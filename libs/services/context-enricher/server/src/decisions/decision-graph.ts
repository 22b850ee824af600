import path from 'node:path';
import { unescape } from 'node:querystring';
import type { Decision } from '@groundwork/context-enricher/contract';
import { type DecisionRecord, getRecordName } from './decision-record';
import { scorePathMatch } from './named-files';
import type { Reference, Relation } from './references';
import { isRetired, isUndecided, PARTLY_SUPERSEDED } from './status';

const RELATIONS: readonly Relation[] = ['supersedes', 'supersededBy', 'amends', 'amendedBy', 'links'];
/** The fit of a package's record for a file in that package that the record does not name. */
const PACKAGE_SCOPE_FIT = 0.65;

/** A snapshot of a project's decision records and the edges between them. */
export class DecisionGraph {
  readonly byPath: ReadonlyMap<string, DecisionRecord>;
  /** Keyed by file name without its extension, and by record number. */
  private readonly byLabel = new Map<string | number, DecisionRecord[]>();
  private readonly edges = new Map<DecisionRecord, Map<Relation, Set<DecisionRecord>>>();

  constructor(readonly records: readonly DecisionRecord[]) {
    this.byPath = new Map(records.map((record) => [record.path, record]));
    for (const record of records) {
      for (const label of [getRecordName(record.path).toLowerCase(), record.number ?? []].flat()) {
        const labelled = this.byLabel.get(label) ?? [];
        labelled.push(record);
        this.byLabel.set(label, labelled);
      }
    }
    for (const record of records) {
      for (const reference of record.references) {
        const other = this.resolve(record, reference);
        if (other && other !== record) this.connect(record, reference.relation, other);
      }
    }
  }

  getRelated(record: DecisionRecord, relation: Relation): DecisionRecord[] {
    return [...(this.edges.get(record)?.get(relation) ?? [])];
  }

  findByNumber(number: number): readonly DecisionRecord[] {
    return this.byLabel.get(number) ?? [];
  }

  /** A record is superseded if its successor says so, even if its own status was not updated. */
  getStatus(record: DecisionRecord): string {
    return this.getSuccessors(record).length > 0 ? 'superseded' : record.status;
  }

  /**
   * Returns the records at the end of the chain that supersedes `record`, or none if it is not superseded.
   */
  getReplacements(record: DecisionRecord): DecisionRecord[] {
    const reached = new Set([record]);
    for (const current of reached) for (const next of this.getSuccessors(current)) reached.add(next);
    return [...reached].filter(
      (candidate) => candidate !== record && this.getSuccessors(candidate).length === 0,
    );
  }

  /** Returns the records that name `file`, an ancestor directory or its package, each with its fit. */
  findGoverning(file: string): Map<DecisionRecord, number> {
    const fits = new Map<DecisionRecord, number>();
    for (const record of this.records) {
      const { files, scope } = record;
      const isInScope = scope !== undefined && `${file}/`.startsWith(`${scope}/`);
      const names = isInScope ? [file, file.slice(scope.length + 1)] : [file];
      const fit = Math.max(
        isInScope ? PACKAGE_SCOPE_FIT : 0,
        ...files.flatMap((pattern) => names.map((name) => scorePathMatch(pattern, name))),
      );
      if (fit === 0) continue;
      for (const governing of [...this.getReplacements(record), record])
        fits.set(governing, Math.max(fit, fits.get(governing) ?? 0));
    }
    const getRetiredRank = (record: DecisionRecord): number => Number(isRetired(this.getStatus(record)));
    return new Map(
      [...fits].sort(([a, fitA], [b, fitB]) => getRetiredRank(a) - getRetiredRank(b) || fitB - fitA),
    );
  }

  describe(record: DecisionRecord): Decision {
    const { title, date, files, technologies } = record;
    const decision: Decision = { path: record.path, title, status: this.getStatus(record), date };
    const alreadyListed = new Set<DecisionRecord>();
    for (const relation of RELATIONS) {
      const others = this.getRelated(record, relation).filter((other) => !alreadyListed.has(other));
      for (const other of others) alreadyListed.add(other);
      if (others.length > 0) decision[relation] = others.map((other) => other.path);
    }
    if (files.length > 0) decision.files = [...files];
    if (technologies.length > 0) decision.technologies = [...technologies];
    return decision;
  }

  /** A proposed successor does not supersede an accepted record. */
  private getSuccessors(record: DecisionRecord): DecisionRecord[] {
    return this.getRelated(record, 'supersededBy').filter(
      ({ status }) =>
        record.status === 'superseded' ||
        (isUndecided(status) ? isUndecided(record.status) : status !== 'rejected'),
    );
  }

  private connect(record: DecisionRecord, relation: Relation, other: DecisionRecord): void {
    if (relation === 'links') return this.addEdge(record, relation, other);
    const [newer, older] = relation.endsWith('By') ? [other, record] : [record, other];
    const isWhole = relation.startsWith('supersede') && older.status !== PARTLY_SUPERSEDED;
    this.addEdge(newer, isWhole ? 'supersedes' : 'amends', older);
    this.addEdge(older, isWhole ? 'supersededBy' : 'amendedBy', newer);
  }

  private addEdge(from: DecisionRecord, relation: Relation, to: DecisionRecord): void {
    const edges = this.edges.get(from) ?? new Map<Relation, Set<DecisionRecord>>();
    this.edges.set(from, edges.set(relation, (edges.get(relation) ?? new Set()).add(to)));
  }

  private resolve(from: DecisionRecord, { target, number }: Reference): DecisionRecord | undefined {
    const directory = path.posix.dirname(from.path);
    const findNearest = (candidates: readonly DecisionRecord[] = []): DecisionRecord | undefined =>
      getSingle(candidates) ??
      getSingle(candidates.filter((candidate) => path.posix.dirname(candidate.path) === directory));
    if (target === undefined)
      return number === undefined ? undefined : findNearest(this.findByNumber(number));

    const file = unescape(target.replace(/[#?].*| ".*/, '')).replace(/\/$/, '');
    const name = getRecordName(/\.(mdx?|markdown|html)$/i.test(file) ? file : `${file}.md`).toLowerCase();
    const linked = this.byPath.get(path.posix.join(directory, file)) ?? findNearest(this.byLabel.get(name));
    // A web link to "ADR-3" refers to another project, unless it names a file of this project.
    return linked ?? (file.includes('://') ? undefined : this.resolve(from, { relation: 'links', number }));
  }
}

function getSingle<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}
