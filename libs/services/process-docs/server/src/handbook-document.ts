import { readFileSync } from 'node:fs';
import { MarkdownDocument } from '@groundwork/markdown';
import type { DocumentSummary } from '@groundwork/process-docs/contract';
import { maskSecrets } from '@groundwork/secrets';
import { describeReadError, type MarkdownFile, type Warning } from './directory-scan';
import { getLastSegment } from './document-names';
import { decodePage } from './page-text';

/** Keeps a page of a list within the result limit, however long a title or description is. */
const MAX_SUMMARY_CHARACTERS = 2000;
/** Nearly every title is within this many lines of the front matter. */
const HEAD_LINES = 12;

/** One version of one file, which is read on first use. */
export class HandbookDocument {
  private parsed?: MarkdownDocument;
  private parsedHead?: MarkdownDocument;
  private cachedSummary?: DocumentSummary;
  private readFailure?: string;
  private encodingWarning?: string;

  constructor(
    readonly name: string,
    readonly file: MarkdownFile,
  ) {}

  /** Secrets are masked before parsing, so every field, section, snippet and index term is free of them. */
  get markdown(): MarkdownDocument {
    return (this.parsed ??= this.parseMasked(this.readUnmaskedText()));
  }

  get summary(): DocumentSummary {
    return (this.cachedSummary ??= {
      name: this.name,
      title: (this.head.title ?? getLastSegment(this.name)).slice(0, MAX_SUMMARY_CHARACTERS),
      description: (this.head.getField('description') ?? '').slice(0, MAX_SUMMARY_CHARACTERS),
      path: this.file.path,
    });
  }

  /** The front matter fields that are not in the summary. */
  get metadata(): [key: string, value: string][] {
    return [...this.markdown.fields].filter(([key]) => !/^(title|description)$/i.test(key));
  }

  /** The reason why the file could not be read, after a failed read. */
  get failure(): string | undefined {
    return this.readFailure;
  }

  get warnings(): Warning[] {
    const message = [this.head.warning, this.encodingWarning, this.readFailure].filter(Boolean).join(' ');
    return message === '' ? [] : [{ path: this.file.path, message }];
  }

  /**
   * Reads the file without caching it. Does not throw, so that one unreadable file cannot fail a list or a
   * search.
   */
  readUnmaskedText(): string {
    try {
      const { text, warning } = decodePage(readFileSync(this.file.realPath));
      this.encodingWarning = warning;
      return text;
    } catch (error) {
      this.readFailure = describeReadError(error);
      return '';
    }
  }

  /**
   * The start of the document, enough for its summary and warnings. Masking whole documents would double the
   * time to list.
   */
  get head(): MarkdownDocument {
    return this.parsed ?? (this.parsedHead ??= this.parseHead());
  }

  private parseHead(): MarkdownDocument {
    const text = this.readUnmaskedText();
    const unmasked = new MarkdownDocument(text);
    const head = this.parseMasked(unmasked.text(1, unmasked.bodyLine + HEAD_LINES));
    const isComplete = head.title !== undefined && head.warning === undefined;
    return isComplete ? head : (this.parsed = this.parseMasked(text));
  }

  private parseMasked(text: string): MarkdownDocument {
    return new MarkdownDocument(maskSecrets(text, { file: this.file.path }));
  }
}
