import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { decodeText } from '@groundwork/files';
import type { Logger } from '@groundwork/telemetry';
import { DecisionGraph } from './decision-graph';
import { type DecisionRecord, readRecord } from './decision-record';
import type { DecisionSearch } from './decision-search';

type FileVersions = ReadonlyMap<string, string>;

/** The maximum time that reading blocks the event loop. */
const BATCH_MS = 10;

/** The decision records of one project, or of one directory in it. Only files that changed are read again. */
export class DecisionLog {
  private files = new Map<string, { readonly version: string; readonly record?: DecisionRecord }>();
  private latest?: { readonly listing: FileVersions; readonly graph: Promise<DecisionGraph> };

  constructor(
    readonly root: string,
    /** Relative to `root`. An empty string is the root itself. */
    private readonly directory: string | undefined,
    readonly search: DecisionSearch,
    private readonly log: Logger,
  ) {}

  getGraph(listing: FileVersions): Promise<DecisionGraph> {
    if (this.latest?.listing !== listing) this.latest = { listing, graph: this.buildGraph(listing) };
    return this.latest.graph;
  }

  private async buildGraph(listing: FileVersions): Promise<DecisionGraph> {
    const files: typeof this.files = new Map();
    let yieldAt = performance.now() + BATCH_MS;
    for (const [file, version] of listing) {
      if (this.directory && !file.startsWith(`${this.directory}/`)) continue;
      const cached = this.files.get(file);
      files.set(file, cached?.version === version ? cached : { version, record: this.tryReadRecord(file) });
      if (performance.now() < yieldAt) continue;
      await yieldTurn();
      yieldAt = performance.now() + BATCH_MS;
    }
    this.files = files;
    const records = [...files.values()].flatMap(({ record }) => record ?? []);
    return new DecisionGraph(records.sort((a, b) => compareNaturally(a.path, b.path)));
  }

  private tryReadRecord(file: string): DecisionRecord | undefined {
    try {
      const source = decodeText(readFileSync(path.join(this.root, file)), { fatal: false });
      return readRecord(file, source, this.directory !== undefined);
    } catch (error) {
      this.log.warn({ err: error, file }, 'A markdown file could not be read for decisions');
      return undefined;
    }
  }
}

/** Compares numbers by value, so that record 9 sorts before record 10. */
function compareNaturally(a: string, b: string): number {
  const padNumbers = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(14, '0'));
  return padNumbers(a) < padNumbers(b) ? -1 : 1;
}
