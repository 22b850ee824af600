import { type FrontMatter, readFrontMatter } from './front-matter';
import { findHeadings, type Heading } from './headings';
import { removeLinkTargets } from './plain-text';

/** Nearly every title is in the first few lines, so a listing does not have to parse whole documents. */
const OPENING_LINES = 12;
/**
 * Later headings are treated as text. The parser stores several numbers per line: gigabytes for 32 million
 * lines.
 */
const MAX_PARSED_LINES = 1_000_000;

interface Passage {
  readonly startLine: number;
  readonly endLine: number;
  readonly text: string;
}

/** A parsed markdown file. Line numbers are 1-based and include the front matter. */
export class MarkdownDocument {
  readonly lines: readonly string[];
  private readonly frontMatter: FrontMatter;
  private allHeadings?: readonly Heading[];

  constructor(text: string) {
    this.lines = text.split(/\r\n?|\n/);
    this.frontMatter = readFrontMatter(this.lines);
  }

  /** The front matter's values as text, by key. */
  get fields(): ReadonlyMap<string, string> {
    return this.frontMatter.fields;
  }

  /** The reason why the front matter could not be parsed. */
  get warning(): string | undefined {
    return this.frontMatter.warning;
  }

  /** The first line after the front matter. Front matter that could not be parsed is part of the body. */
  get bodyLine(): number {
    return this.warning === undefined ? this.frontMatter.lineCount + 1 : 1;
  }

  get body(): string {
    return this.text(this.bodyLine);
  }

  /** The `title` of the front matter, or else the first level 1 heading. */
  get title(): string | undefined {
    const isTop = ({ level }: Heading): boolean => level === 1;
    return (
      this.getField('title') ??
      (this.parseHeadings(OPENING_LINES).find(isTop) ?? this.headings.find(isTop))?.text
    );
  }

  get headings(): readonly Heading[] {
    return (this.allHeadings ??= this.parseHeadings(MAX_PARSED_LINES));
  }

  /**
   * Returns a front matter value on one line. `key` is lowercase and matches any case. A blank value counts
   * as missing.
   */
  getField(key: string): string | undefined {
    const found = [...this.fields].find(([name, value]) => value && name.toLowerCase() === key);
    return found?.[1].replace(/\s+/g, ' ');
  }

  /** The line range is inclusive. */
  text(startLine: number, endLine: number = this.lines.length): string {
    return this.lines.slice(startLine - 1, endLine).join('\n');
  }

  /** Returns the text of each selected section, from its heading to the end of its subsections. */
  extractSections(isSelected: (heading: Heading) => boolean): string[] {
    const sections: string[] = [];
    let openHeading: Heading | undefined;
    for (const heading of this.headings) {
      if (openHeading && heading.level > openHeading.level) continue;
      if (openHeading) sections.push(this.text(openHeading.line, heading.line - 1));
      openHeading = isSelected(heading) ? heading : undefined;
    }
    return openHeading ? [...sections, this.text(openHeading.line)] : sections;
  }

  /**
   * Splits the body into passages for indexing, without link targets. A section shorter than `minLength` is
   * merged with the next, and one longer than `maxLength` is split at a line end.
   */
  splitPassages({
    minLength,
    maxLength,
  }: {
    readonly minLength: number;
    readonly maxLength: number;
  }): Passage[] {
    const { lines, bodyLine } = this;
    const headingLines = new Set(this.headings.map(({ line }) => line));
    const passages: Passage[] = [];
    for (let startLine = bodyLine, endLine = bodyLine, length = 0; endLine <= lines.length; endLine++) {
      length += (lines[endLine - 1]?.length ?? 0) + 1;
      if (length < (headingLines.has(endLine + 1) ? minLength : maxLength) && endLine < lines.length)
        continue;
      passages.push({ startLine, endLine, text: removeLinkTargets(this.text(startLine, endLine)) });
      startLine = endLine + 1;
      length = 0;
    }
    return passages;
  }

  private parseHeadings(lineCount: number): Heading[] {
    // Unparsed front matter is skipped too, because its closing "---" would be read as a heading underline.
    const skipped = this.frontMatter.lineCount;
    return findHeadings(this.lines.slice(skipped, skipped + lineCount), skipped + 1);
  }
}
