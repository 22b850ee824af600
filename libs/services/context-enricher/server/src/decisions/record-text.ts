import { type Heading, MarkdownDocument, toPlainText } from '@groundwork/markdown';
import { removeStruckText } from './selected-text';

/** The line range is inclusive. */
export interface Section {
  readonly startLine: number;
  readonly endLine: number;
}

const HEADINGS = {
  context: /^(context|problem|background|motivation|issue)\b/i,
  decision:
    /^(the |final |proposed )?(decision|decision outcome|decision made|outcome|chosen option)\W*($|[:(])/i,
  options: /^((considered )?(options|alternatives)|consequences)\b/i,
};

/** Lines are truncated to this length before patterns are matched against them. */
const MAX_LINE_CHARACTERS = 2000;
/** The number of leading lines that are searched for a status or date without a heading. */
const METADATA_LINES = 30;
const LEADING_CHECKLIST = /^\n*( *[-*+] \[[ x]\].*\n?)+/i;

/** A markdown file, with accessors for the sections and fields of a decision record. */
export class RecordText {
  readonly markdown: MarkdownDocument;
  /** One entry per line of the file, with front matter, comments, code blocks and struck-out text removed. */
  readonly prose: readonly string[];

  constructor(text: string) {
    this.markdown = new MarkdownDocument(text);
    this.prose = extractProse(this.markdown);
  }

  findSection(kind: keyof typeof HEADINGS): Section | undefined {
    return this.findSectionByHeading(({ text }) => HEADINGS[kind].test(removeNumbering(text)));
  }

  getProse({ startLine, endLine }: Section): string[] {
    return this.prose.slice(startLine - 1, endLine);
  }

  /** Finds a value such as the status in any supported record format. The value may span several lines. */
  findValue(name: string): string | undefined {
    return (
      this.markdown.getField(name) ??
      this.findLabelledValue(name) ??
      this.findValueUnderHeading(name) ??
      this.findColumnValue(name)
    );
  }

  /** Matches `- Status: x`, `**Status:** x` or `| Status | x |` in the leading lines. */
  private findLabelledValue(name: string): string | undefined {
    const label = new RegExp(`^[\\s>*+_|#-]{0,12}(?:decision )?${name}[*_ ]{0,40}([:|])[*_]{0,3}(.*)`, 'i');
    const headLines = this.getHeadLines();
    for (const [index, line] of headLines.entries()) {
      const [, separator, rest = ''] = label.exec(line) ?? [];
      const value = separator === '|' ? (splitCells(rest)[0] ?? '') : rest;
      const isTableHead =
        isTableRule(headLines[index + 1]) && /^\W*(date|status|authors?|deciders?)\W*$/i.test(value);
      if (value.trim() && !isTableHead) return value.trim();
      const checklist = separator === ':' && LEADING_CHECKLIST.exec(headLines.slice(index + 1).join('\n'));
      if (checklist) return checklist[0].trim();
    }
    return undefined;
  }

  private findValueUnderHeading(name: string): string | undefined {
    const section = this.findSectionByHeading(
      ({ text }) => removeNumbering(text).replace(/:$/, '').toLowerCase() === name,
    );
    if (!section) return undefined;
    return this.getProse(section).slice(1, METADATA_LINES).join('\n').trim() || undefined;
  }

  /** Matches a table whose header holds the names and whose first row holds the values. */
  private findColumnValue(name: string): string | undefined {
    const headLines = this.getHeadLines();
    const rule = headLines.findIndex(isTableRule);
    const [names = [], values = []] = [headLines[rule - 1], headLines[rule + 1]].map((row) =>
      splitCells(row),
    );
    return values[names.findIndex((cell) => toPlainText(cell).toLowerCase() === name)]?.trim();
  }

  private getHeadLines(): string[] {
    const start = this.markdown.bodyLine - 1;
    return this.prose.slice(start, start + METADATA_LINES);
  }

  private findSectionByHeading(isSelected: (heading: Heading) => boolean): Section | undefined {
    const { headings, lines } = this.markdown;
    // "# Decision: use X" is the record's title, not its decision section.
    const heading = headings.find(
      (candidate, index) =>
        (index > 0 || candidate.level > 1 || !candidate.text.includes(' ')) && isSelected(candidate),
    );
    if (!heading) return undefined;
    const next = headings.find(({ line, level }) => line > heading.line && level <= heading.level);
    return { startLine: heading.line, endLine: next ? next.line - 1 : lines.length };
  }
}

function removeNumbering(heading: string): string {
  return heading.replace(/^\P{L}+/u, '');
}

function splitCells(row = ''): string[] {
  return row.split(/(?<!\\)\|/).map((cell) => cell.replaceAll('\\|', '|'));
}

function isTableRule(line = ''): boolean {
  return line.includes('|') && line.includes('--') && /^[\s|:-]+$/.test(line);
}

function extractProse({ lines, bodyLine }: MarkdownDocument): string[] {
  let closer: string | undefined;
  return lines.map((fullLine, index) => {
    if (index + 1 < bodyLine) return '';
    const line = fullLine.slice(0, MAX_LINE_CHARACTERS).replaceAll('\u00a0', ' ');
    if (closer !== undefined) {
      if (closer === '-->' ? fullLine.includes(closer) : line.trimStart().startsWith(closer))
        closer = undefined;
      return '';
    }
    const visibleText = removeStruckText(line.replace(/<!--.*?-->/g, ''));
    closer =
      /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(visibleText)?.[1] ??
      (/^\s*<!--/.test(visibleText) ? '-->' : undefined);
    return closer === undefined ? visibleText : '';
  });
}
