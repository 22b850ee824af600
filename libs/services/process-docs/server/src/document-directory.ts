import { GroundworkError } from '@groundwork/contracts';
import { DirectoryWatcher } from '@groundwork/files';
import type { IgnoreFilter } from '@groundwork/gitignore';
import type { HandbookDirectories } from '@groundwork/process-docs/contract';
import { DirectoryScan, type ScanSettings, type Warning } from './directory-scan';
import { normaliseName, removeExtension } from './document-names';
import { DocumentSet } from './document-set';
import type { HandbookDocument } from './handbook-document';

export type DocumentKind = 'processes' | 'checklists';

const KIND_LABELS = {
  processes: { noun: 'procedure', notFound: 'PROCESS_NOT_FOUND' },
  checklists: { noun: 'checklist', notFound: 'CHECKLIST_NOT_FOUND' },
} as const;

const MAX_SUGGESTED_NAMES = 50;
const NAMES_IN_SUGGESTION = 5;

interface Contents {
  readonly documents: DocumentSet;
  /** The skipped files and links, and the configured directories that do not exist. */
  readonly skipped: readonly Warning[];
}

/** The documents of one kind. Each call sees the current state of the disk. */
export class DocumentDirectory {
  readonly noun: string;
  private watch?: DirectoryWatcher;
  private ignoreFilter?: IgnoreFilter;
  private latest?: Contents & { readonly exists: boolean };

  constructor(
    readonly kind: DocumentKind,
    readonly directories: HandbookDirectories,
    private readonly settings: ScanSettings,
    private readonly warn: (message: string) => void,
  ) {
    this.noun = KIND_LABELS[kind].noun;
  }

  exists(): boolean {
    return this.refresh().exists;
  }

  getContents(): Contents {
    const current = this.refresh();
    if (current.exists) return current;
    const { paths, variable } = this.directories;
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message:
        paths.length === 0
          ? `There is no directory of ${this.noun}s: there is no project, and ${variable} is not set.`
          : `There is no directory of ${this.noun}s at ${paths.join(' or ')}.`,
      suggestion: `Run "groundwork init" in the project to choose one, or set ${variable}.`,
    });
  }

  /** `name` is only compared with the names of the scanned files. It is never used as a path. */
  find(name: string): HandbookDocument {
    const { documents: all, skipped } = this.getContents();
    const { documents, isAlias } = all.findByName(name);
    const [first, second] = documents;
    if (!first) throw this.createNotFoundError(name, all.sortNamesByDistance(name), skipped);
    if (!second) return first;

    const candidates = documents.slice(0, MAX_SUGGESTED_NAMES).map((document) => document.name);
    if (!isAlias) {
      this.warn(`The name "${name}" matches ${candidates.join(' and ')}. The first was used.`);
      return first;
    }
    throw new GroundworkError({
      code: 'AMBIGUOUS_NAME',
      message: `"${name}" matches ${documents.length} ${this.noun}s.`,
      suggestion: `Set name to one of the full names: ${candidates.join(', ')}.`,
      details: { candidates },
    });
  }

  close(): void {
    this.watch?.close();
    this.watch = undefined;
  }

  private refresh(): NonNullable<DocumentDirectory['latest']> {
    if (this.latest && this.watch?.isStale() === false && !this.ignoreFilter?.hasChanged())
      return this.latest;
    this.close();
    const { paths } = this.directories;
    const watch = (this.watch = new DirectoryWatcher(paths));
    const { files, warnings, missing, ignoreFilter } = new DirectoryScan(
      this.directories,
      this.settings,
      (directory) => watch.add(directory),
    );
    watch.markScanned();
    this.ignoreFilter = ignoreFilter;

    const previous = this.latest?.documents;
    return (this.latest = {
      documents: previous?.hasSameFiles(files) ? previous : new DocumentSet(files, previous),
      skipped: [
        ...missing.map((path) => ({ path, message: 'The configured path does not exist.' })),
        ...warnings,
      ],
      exists: missing.length < paths.length,
    });
  }

  private createNotFoundError(
    name: string,
    nearest: readonly string[],
    skipped: readonly Warning[],
  ): GroundworkError {
    const suffix = `/${normaliseName(removeExtension(name))}`;
    const skippedFile = skipped.find(({ path }) =>
      `/${normaliseName(removeExtension(path))}`.endsWith(suffix),
    );
    const defaultSuggestion =
      nearest.length === 0
        ? `There are no ${this.noun}s yet. Add a markdown file to ${this.directories.paths.join(' or ')}. Files that git ignores are not served.`
        : `Try one of the nearest names: ${nearest.slice(0, NAMES_IN_SUGGESTION).join(', ')}.`;
    return new GroundworkError({
      code: KIND_LABELS[this.kind].notFound,
      message: `There is no ${this.noun} named "${name}".`,
      suggestion: skippedFile ? `${skippedFile.path}: ${skippedFile.message}` : defaultSuggestion,
      details: { available: nearest.slice(0, MAX_SUGGESTED_NAMES), total: nearest.length },
    });
  }
}
