/** A citable range of a document: a section or a declaration. The line range is inclusive. */
export interface Passage {
  readonly startLine: number;
  readonly endLine: number;
  /** The line of its heading or name. This precedes `startLine` for a later chunk of a long section. */
  readonly titleLine?: number;
}

export interface Searchable {
  readonly title: string;
  /** An alternative name of the document, such as its file name. */
  readonly name: string;
  /** The document's container, such as its directories or its server. */
  readonly group: string;
  readonly summary: string;
  /** The document's headings, or the symbols that it defines. */
  readonly outline: readonly string[];
  readonly passages: readonly (Passage & { readonly text: string; readonly title?: string })[];
}

/** An immutable snapshot of the documents to search. Create a new corpus when a document changes. */
export interface Corpus {
  /** Maps each document's key to a version string that changes whenever the document does. */
  readonly versions: ReadonlyMap<string, string>;
  /** Called only for documents whose current version is not in the index. */
  read(key: string): Searchable;
  /** Called during indexing with the number of indexed documents and the total. */
  onProgress?(done: number, total: number): void;
}
