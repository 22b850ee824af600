import { type Dirent, readdirSync } from 'node:fs';
import path from 'node:path';
import { enforceLimit, type Limits } from '@groundwork/config';
import { MARKDOWN_FILE } from '@groundwork/files';
import { IgnoreFilter, isOtherWorktree } from '@groundwork/gitignore';

export type DocumentKind = 'processes' | 'checklists';

/** A directory, or a checklist among other pages, that could be part of the handbook. */
export interface Candidate {
  readonly kind: DocumentKind;
  /** Relative to the project. */
  readonly folder: string;
  readonly documents: number;
  readonly suggested: boolean;
}

export interface HandbookScan {
  readonly candidates: Candidate[];
  /** Directories of docs that are mostly in a format other than markdown. */
  readonly nonMarkdownDirectories: string[];
}

const DIRECTORY_NAME_PATTERNS: Record<DocumentKind, RegExp> = {
  processes:
    /(^|[-_ ])(docs?|documentation|process(es)?|procedures?|(hand|run|play)[-_ ]?books?|sops?|guides?|guidelines|how-?tos?|policies|wiki)$/i,
  checklists: /(^|[-_ ])check[-_ ]?lists?$/i,
};
const CHECKLIST_FILE = /check[-_ ]?list/i;
const OTHER_MARKUP = /\.(rst|adoc|asciidoc|org)$/i;
/** Directories of third-party or generated files. */
const EXCLUDED_NAME =
  /^(\.(?!git(hub|lab)$).*|node_modules|vendor|third[-_]party|venv|dist|target|__fixtures__|fixtures|testdata)$/i;
/** Paths that are listed as candidates but not preselected. */
const UNSUGGESTED_PATH = /(^|\/)(\.git(hub|lab)$|(examples?|samples?|templates?|tests?|build|archived?)\/)/i;

/** Uses only file and directory names. Skips symbolic links, git-ignored paths and other worktrees. */
export function findHandbook(project: string, limits: Limits): HandbookScan {
  const files = listFiles(project, limits);
  const documents = files.filter((file) => MARKDOWN_FILE.test(file));
  const counts = countByDirectory(documents);
  const directories = [...counts.keys()].sort();
  const createCandidate = (kind: DocumentKind, directory: string, suggested: boolean): Candidate => ({
    kind,
    folder: directory,
    documents: counts.get(directory) ?? 1,
    suggested,
  });
  const findNamedCandidates = (kind: DocumentKind): Candidate[] =>
    filterByName(kind, directories).map((directory) =>
      createCandidate(kind, directory, !UNSUGGESTED_PATH.test(directory)),
    );

  const [processes, checklists] = [findNamedCandidates('processes'), findNamedCandidates('checklists')];
  const candidateDirectories = new Set(
    [...processes, ...checklists].map(({ folder: directory }) => directory),
  );
  const uncoveredDocuments = documents.filter((file) => !isBelowAny(candidateDirectories, file));
  const isWholeProjectHandbook =
    !processes.some(({ suggested }) => suggested) ||
    (uncoveredDocuments.length > documents.length / 2 && documents.length > files.length / 2);
  const topLevelNames = new Set(uncoveredDocuments.map((file) => file.split('/')[0]));
  const otherDirectories = directories.filter((directory) => topLevelNames.has(directory));
  const checklistDirectories = new Set(checklists.map(({ folder: directory }) => directory));
  const standaloneChecklists = documents
    .filter((file) => CHECKLIST_FILE.test(path.basename(file)) && !isBelowAny(checklistDirectories, file))
    .sort();
  const candidates = [
    ...processes.map((candidate) => ({
      ...candidate,
      suggested: candidate.suggested && !isWholeProjectHandbook,
    })),
    ...otherDirectories.map((directory) => createCandidate('processes', directory, false)),
    ...(uncoveredDocuments.length > 0 && counts.has('.')
      ? [createCandidate('processes', '.', isWholeProjectHandbook)]
      : []),
    ...checklists,
    ...standaloneChecklists.map((file) => createCandidate('checklists', file, !UNSUGGESTED_PATH.test(file))),
  ];
  const otherMarkupCounts = countByDirectory(files.filter((file) => OTHER_MARKUP.test(file)));
  const unserved = filterByName('processes', [...otherMarkupCounts.keys()].sort()).filter(
    (directory) =>
      !UNSUGGESTED_PATH.test(directory) &&
      (otherMarkupCounts.get(directory) ?? 0) > (counts.get(directory) ?? 0),
  );
  return { candidates, nonMarkdownDirectories: unserved };
}

function filterByName(kind: DocumentKind, directories: readonly string[]): string[] {
  return removeNestedPaths(
    directories.filter((directory) => DIRECTORY_NAME_PATTERNS[kind].test(path.basename(directory))),
  );
}

/** Removes each directory that is inside another. */
export function removeNestedPaths(directories: readonly string[]): string[] {
  const distinct = new Set(directories);
  return [...distinct].filter((directory) => !isBelowAny(distinct, directory));
}

function isBelowAny(directories: ReadonlySet<string>, location: string): boolean {
  const parent = path.dirname(location);
  return parent !== location && (directories.has(parent) || isBelowAny(directories, parent));
}

function countByDirectory(documents: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const document of documents) {
    let directory = document;
    // A hidden directory is served only when it is chosen itself.
    do {
      directory = path.dirname(directory);
      counts.set(directory, (counts.get(directory) ?? 0) + 1);
    } while (!path.basename(directory).startsWith('.'));
  }
  return counts;
}

function listFiles(project: string, limits: Limits): string[] {
  const files: string[] = [];
  const directories = ['.'];
  const ignoreFilter = new IgnoreFilter([project]);
  for (const relativeDirectory of directories) {
    const directory = path.join(project, relativeDirectory);
    const entries = readDirectoryEntries(directory);
    if (entries.some(({ name }) => name === '.git') && isOtherWorktree(directory, project)) continue;
    for (const entry of entries) {
      if (EXCLUDED_NAME.test(entry.name)) continue;
      if (ignoreFilter.ignores(path.join(directory, entry.name), entry.isDirectory())) continue;
      if (entry.isDirectory()) directories.push(path.join(relativeDirectory, entry.name));
      else if (entry.isFile()) files.push(path.join(relativeDirectory, entry.name));
    }
    enforceLimit(limits, 'projectFiles', files.length);
  }
  return files;
}

/** Returns no entries for an unreadable directory, which could not be served anyway. */
function readDirectoryEntries(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}
