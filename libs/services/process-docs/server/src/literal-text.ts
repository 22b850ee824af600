import { foldText, type IndexedDocument } from '@groundwork/search';
import { BloomFilter, hashNGrams } from './bloom-filter';
import type { HandbookDocument } from './handbook-document';

const LINE_FEED = 0x0a;

/** A query that must match exactly, apart from case and accents. */
export class Phrase {
  readonly text: string;
  readonly bytes: Buffer;
  readonly ngramHashes: readonly number[];

  constructor(query: string) {
    // Folding a lone accent gives an empty string, which would match everywhere.
    this.text = foldText(query) || query;
    this.bytes = Buffer.from(this.text);
    this.ngramHashes = hashNGrams(this.bytes);
  }
}

/** A document's folded text, for phrase searches. */
export class LiteralText {
  private readonly title: string;
  private readonly metadata: Buffer;
  /** Used only as a prefilter, because masking every document would delay the first search of a process. */
  private readonly unmasked: Buffer;
  private masked?: Buffer;
  private readonly bloomFilter: BloomFilter;

  /** The title and summary come from the index, so that only a document that matches has to be parsed. */
  constructor(
    readonly document: HandbookDocument,
    { title, summary }: IndexedDocument,
  ) {
    // The file name replaces a missing title, and uses hyphens or underscores for spaces.
    this.title = foldText(`${title}\n${title.replace(/[-_]/g, ' ')}`);
    const metadata = foldText(`${this.title}\n${document.name}\n${summary}\n`);
    const all = Buffer.from(metadata + foldText(document.readUnmaskedText()).replace(/\r\n?/g, '\n'));
    this.metadata = all.subarray(0, Buffer.byteLength(metadata));
    this.unmasked = all.subarray(this.metadata.length);
    this.bloomFilter = new BloomFilter(all);
  }

  /** A fast check with false positives but no false negatives. */
  mayContain({ ngramHashes }: Phrase): boolean {
    return this.bloomFilter.mayContain(ngramHashes);
  }

  titleContains({ text }: Phrase): boolean {
    return this.title.includes(text);
  }

  contains(phrase: Phrase): boolean {
    return this.metadata.includes(phrase.bytes) || this.findLine(phrase) !== undefined;
  }

  /** Returns the first line of the body, at or after `fromLine`, that contains the phrase. */
  findLine({ bytes }: Phrase, fromLine = 1): number | undefined {
    if (!this.unmasked.includes(bytes)) return undefined;
    // A match inside a secret would let a caller guess the secret one character at a time.
    const file = (this.masked ??= Buffer.from(foldText(this.document.markdown.text(1))));
    let matchOffset = file.indexOf(bytes);

    // Front matter keys are not document content, so they must not match.
    const firstLine = Math.max(fromLine, this.document.markdown.bodyLine);
    for (let index = 0, line = 1; matchOffset >= 0; index++) {
      if (index === matchOffset) {
        if (line >= firstLine) return line;
        matchOffset = file.indexOf(bytes, index + 1);
      }
      if (file[index] === LINE_FEED) line++;
    }
    return undefined;
  }
}
