import type { Searchable } from './corpus';
import { HASH_SEED, HashTable, NumberList, updateFirstHash, updateSecondHash } from './flat-tables';
import { PostingWriter } from './postings';
import { type Field, FIELDS, type StoredDocument } from './segment';
import { isSpellable } from './vocabulary';
import { extractWords, getAcronyms, tokeniseText, type Word } from './words';

/** About 0.2 s of indexing, which is how long other processes may wait for the write lock. */
export const SEGMENT_CAPACITY = { words: 400_000, documents: 2000 };

const ASCII = 128;
const LONG_RUN = 10_000;
const ENDS_RUN = Uint8Array.from({ length: ASCII }, (_, code) =>
  Number(/[^\w+#-]/.test(String.fromCharCode(code))),
);

/** A segment under construction. */
export class SegmentDraft {
  readonly documents: StoredDocument[] = [];
  readonly rows: number[] = [];
  readonly postings = new PostingWriter();
  /** The unstemmed words, for spelling correction. */
  readonly words = new Set<string>();
  /**
   * Maps the hash of each run of word characters to the offset of its term ids. Their count precedes them.
   */
  private readonly runs = new HashTable();
  private readonly runTermIds = new NumberList();
  private codes = new Uint16Array(0);
  private codeBytes = Buffer.alloc(0);
  private rowCount = 0;
  private wordCount = 0;

  get isFull(): boolean {
    return this.wordCount >= SEGMENT_CAPACITY.words || this.documents.length >= SEGMENT_CAPACITY.documents;
  }

  /** Resets the draft for the next segment. */
  clear(): void {
    for (const collection of [this.postings, this.words, this.runs, this.runTermIds]) collection.clear();
    this.documents.length = this.rows.length = this.rowCount = this.wordCount = 0;
  }

  add(key: string, version: string, document: Searchable): void {
    const { title, summary, passages } = document;
    const fields = getFields(document);
    for (const field of FIELDS) {
      const content = fields[field];
      this.endRow(
        typeof content === 'string' ? this.addText(content, false) : this.addWords(content),
        0,
        0,
        0,
      );
    }
    for (const passage of passages) {
      const length = this.addText(passage.text, false);
      if (passage.title) this.addText(passage.title, true);
      this.endRow(length, passage.startLine, passage.endLine, passage.titleLine ?? 0);
    }
    this.documents.push([key, version, title, summary, FIELDS.length + passages.length]);
  }

  private addWords(words: readonly Word[]): number {
    for (const id of this.getTermIds(words)) this.postings.add(id, this.rowCount, false);
    return words.length;
  }

  /**
   * Returns the number of words. No word extends past a run of word characters, and runs repeat, so each run
   * is looked up by its hash, and only a new one is sliced and tokenised.
   */
  private addText(text: string, isTitle: boolean): number {
    const codes = this.getCharCodes(text);
    const end = text.length;
    let length = 0;
    for (let offset = 0; offset < end; offset++) {
      const start = offset;
      let first = HASH_SEED;
      let second = HASH_SEED;
      for (; offset < end; offset++) {
        const code = codes[offset] ?? 0;
        if (code < ASCII && ENDS_RUN[code] === 1) break;
        first = updateFirstHash(first, code);
        second = updateSecondHash(second, code);
      }
      if (offset === start) continue;
      const run = this.runs.get(first, second) || this.addRun(text.slice(start, offset), first, second);
      const { items } = this.runTermIds;
      const count = items[run - 1] ?? 0;
      for (let id = run; id < run + count; id++) this.postings.add(items[id] ?? 0, this.rowCount, isTitle);
      length += count;
    }
    return length;
  }

  /** V8 has several string representations, and a loop that handles them all is slower than this copy. */
  private getCharCodes(text: string): Uint16Array {
    if (text.length > this.codes.length) {
      this.codes = new Uint16Array(2 * text.length);
      this.codeBytes = Buffer.from(this.codes.buffer);
    }
    this.codeBytes.write(text, 'utf16le');
    return this.codes;
  }

  private addRun(run: string, first: number, second: number): number {
    const { runTermIds } = this;
    const runOffset = runTermIds.extend(1) + 1;
    // Without ASCII separators a whole document can be one run. Extracting all its words at once would take
    // gigabytes.
    for (const piece of run.length > LONG_RUN ? tokeniseText(run) : [run]) {
      const ids = this.getTermIds(extractWords(piece));
      const start = runTermIds.extend(ids.length);
      ids.forEach((id, offset) => (runTermIds.items[start + offset] = id));
    }
    runTermIds.items[runOffset - 1] = runTermIds.length - runOffset;
    this.runs.add(first, second, runOffset);
    return runOffset;
  }

  private getTermIds(words: readonly Word[]): number[] {
    return words.map(({ text, term, isCompound }) => {
      if (!isCompound && isSpellable(text)) this.words.add(text);
      return this.postings.getTermId(term);
    });
  }

  private endRow(length: number, startLine: number, endLine: number, titleLine: number): void {
    this.rows.push(length, startLine, endLine, titleLine);
    this.rowCount++;
    this.wordCount += length;
  }
}

function getFields({ title, name, group, summary, outline }: Searchable): Record<Field, string | Word[]> {
  // The name usually repeats the title, and their shared words must not count twice.
  const titleWords = new Map(extractWords(`${title} ${name}`).map((word) => [word.term, word]));
  const acronyms = new Map([title, name].flatMap(getAcronyms).map((word) => [word.term, word]));
  return {
    title: [...titleWords.values()],
    group,
    summary: [...extractWords(summary), ...acronyms.values()],
    outline: outline.join('\n'),
  };
}
