import { randomUUID } from 'node:crypto';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Progress } from '@groundwork/calls';
import { type HealthCheck, toFailedCheck } from '@groundwork/contracts';
import { MARKDOWN_FILE } from '@groundwork/files';
import type { SourceQuery, SourceResult } from '../research/source';
import type { FileSearch } from './file-search';
import { OmissionReport } from './omission-report';
import { type FileVersions, type ProjectSettings, ProjectTree } from './tree/project-tree';

export interface MarkdownListing {
  readonly revision: string;
  readonly files: FileVersions;
}

/** Background work starts after no search has run for this long. */
const IDLE_MS = 2000;

/** One project's files and their index. It runs on a worker thread. */
export class ProjectIndex {
  private readonly tree: ProjectTree;
  private readonly omissions: OmissionReport;
  private searcher?: Promise<FileSearch>;
  private idleTimer?: NodeJS.Timeout;
  private markdownListing?: MarkdownListing & { readonly from: FileVersions };

  constructor(
    private readonly settings: ProjectSettings,
    private readonly report: (progress: Progress) => void,
  ) {
    this.tree = new ProjectTree(settings);
    this.omissions = new OmissionReport(settings);
  }

  async search({ question, limit }: Pick<SourceQuery, 'question' | 'limit'>): Promise<SourceResult> {
    // Imported lazily, so that only a search loads SQLite.
    this.searcher ??= import('./file-search').then(
      ({ FileSearch }) => new FileSearch(this.settings, this.report),
    );
    const [searcher, files] = await Promise.all([this.searcher, this.listFiles()]);
    const result = await searcher.search(files, question, limit);
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.tree.recheck(), IDLE_MS).unref();
    return result;
  }

  /** Returns undefined if `knownRevision` is still current. */
  async listMarkdown(knownRevision: string | undefined): Promise<MarkdownListing | undefined> {
    const from = await this.listFiles();
    if (this.markdownListing?.from !== from) {
      const files = new Map([...from].filter(([path]) => MARKDOWN_FILE.test(path)));
      const before = this.markdownListing;
      const isSame =
        before?.files.size === files.size &&
        [...files].every(([path, version]) => before.files.get(path) === version);
      this.markdownListing = { from, files, revision: isSame ? before.revision : randomUUID() };
    }
    const { revision, files } = this.markdownListing;
    return revision === knownRevision ? undefined : { revision, files };
  }

  async discard(): Promise<void> {
    await (await this.searcher)?.discard();
  }

  async health(): Promise<HealthCheck[]> {
    const name = 'files';
    const { root } = this.settings;
    try {
      const files = await this.listFiles();
      const { size } = files;
      const summary: HealthCheck = {
        name,
        status: 'ok',
        detail: `${size} file${size === 1 ? '' : 's'} in ${root}`,
      };
      return [summary, ...(await this.omissions.createChecks(files, this.tree.skipped))];
    } catch (error) {
      return [toFailedCheck(name, 'failed', error)];
    }
  }

  private async listFiles(): Promise<FileVersions> {
    // The watcher event of an edit just before the call may still be in the event queue.
    await yieldTurn();
    return this.tree.files();
  }
}
