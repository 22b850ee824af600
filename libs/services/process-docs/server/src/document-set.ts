import { foldText } from '@groundwork/search';
import { getEditDistance } from '@groundwork/text';
import type { MarkdownFile } from './directory-scan';
import { getLastSegment, nameFiles, normaliseName, removeExtension } from './document-names';
import { HandbookDocument } from './handbook-document';

interface Lookup {
  readonly toKey: (text: string) => string;
  readonly getTexts: (document: HandbookDocument) => (string | undefined)[];
  /** A match by alias is valid only if exactly one document has that alias. */
  readonly isAlias: boolean;
}

const toExactKey = (text: string): string => text;
const toLooseKey = (text: string): string => normaliseName(removeExtension(text));
const getFullNames: Lookup['getTexts'] = ({ name, file }) => [name, removeExtension(file.path), file.path];
const getFileNames: Lookup['getTexts'] = (document) =>
  getFullNames(document).map((name) => name && getLastSegment(name));

/** Ordered from the strictest to the loosest. Only the last two read the files. */
const LOOKUPS: readonly Lookup[] = [
  { toKey: toExactKey, getTexts: ({ name }) => [name], isAlias: false },
  { toKey: (text) => text.normalize(), getTexts: getFullNames, isAlias: false },
  { toKey: foldText, getTexts: getFullNames, isAlias: false },
  { toKey: toLooseKey, getTexts: getFullNames, isAlias: false },
  { toKey: foldText, getTexts: getFileNames, isAlias: true },
  { toKey: toLooseKey, getTexts: getFileNames, isAlias: true },
  { toKey: foldText, getTexts: getDeclaredNames, isAlias: true },
  { toKey: toLooseKey, getTexts: getDeclaredNames, isAlias: true },
];

/** Comparing more characters takes longer and does not improve the suggestions. */
const MAX_COMPARED_CHARACTERS = 60;

/** A snapshot of the documents in a directory, sorted by name. */
export class DocumentSet {
  readonly all: readonly HandbookDocument[];
  readonly byPath: ReadonlyMap<string, HandbookDocument>;
  private readonly tables = new Map<Lookup, Map<string, HandbookDocument[]>>();

  /** Documents whose files are unchanged are reused from `previous`, with their parsed content. */
  constructor(files: readonly MarkdownFile[], previous?: DocumentSet) {
    this.all = Array.from(nameFiles(files), ([name, file]) => {
      const cached = previous?.findUnchanged(file);
      return cached?.name === name ? cached : new HandbookDocument(name, file);
    });
    this.byPath = new Map(this.all.map((document) => [document.file.path, document]));
  }

  hasSameFiles(files: readonly MarkdownFile[]): boolean {
    return files.length === this.all.length && files.every((file) => this.findUnchanged(file));
  }

  /** Returns the documents of the strictest lookup that has a match. */
  findByName(name: string): { documents: readonly HandbookDocument[]; isAlias: boolean } {
    for (const lookup of LOOKUPS) {
      const documents = this.getTable(lookup).get(lookup.toKey(name));
      if (documents) return { documents, isAlias: lookup.isAlias };
    }
    return { documents: this.findByPathSuffix(name), isAlias: true };
  }

  /** Returns every name, sorted by its edit distance to `input`. */
  sortNamesByDistance(input: string): string[] {
    const inputKey = toLooseKey(input).slice(0, MAX_COMPARED_CHARACTERS);
    const getDistance = (name: string): number => {
      const key = toLooseKey(inputKey.includes('/') ? name : getLastSegment(name));
      const ratio = getEditDistance(inputKey, key) / Math.max(inputKey.length, key.length);
      return key.includes(inputKey) ? ratio / 2 : ratio;
    };
    return this.all
      .map(({ name }) => ({ name, distance: getDistance(name) }))
      .sort((a, b) => a.distance - b.distance)
      .map(({ name }) => name);
  }

  /**
   * Editors, shells and other tools pass a path that is absolute or relative to the project, not to the
   * handbook.
   */
  private findByPathSuffix(input: string): HandbookDocument[] {
    const suffix = `/${foldText(removeExtension(input)).replace(/^\.?\//, '')}`;
    return this.all.filter(({ file }) => foldText(removeExtension(file.realPath)).endsWith(suffix));
  }

  private findUnchanged({ path, realPath, version }: MarkdownFile): HandbookDocument | undefined {
    const cached = this.byPath.get(path);
    const isSame = cached?.file.version === version && cached.file.realPath === realPath;
    return isSame && cached.failure === undefined ? cached : undefined;
  }

  private getTable(lookup: Lookup): Map<string, HandbookDocument[]> {
    const cached = this.tables.get(lookup);
    if (cached) return cached;
    const table = new Map<string, HandbookDocument[]>();
    for (const document of this.all) {
      for (const key of new Set(
        lookup.getTexts(document).flatMap((text) => (text ? lookup.toKey(text) : [])),
      )) {
        const documents = table.get(key) ?? [];
        documents.push(document);
        table.set(key, documents);
      }
    }
    this.tables.set(lookup, table);
    return table;
  }
}

function getDeclaredNames({ head, summary }: HandbookDocument): (string | undefined)[] {
  return [head.getField('name'), summary.title];
}
