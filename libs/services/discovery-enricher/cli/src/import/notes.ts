import type { Arguments } from '@groundwork/contracts';
import type { startDiscovery } from '@groundwork/discovery-enricher/contract';
import { type Field, findField, isListField } from './note-fields';
import { getTableEntries, readTable, type Table } from './note-tables';

export type Problem = Partial<Arguments<typeof startDiscovery>>;

/** The parsed values of each field. */
export type Notes = Record<Field, string[]>;

/** The lines under one label. */
interface Section {
  readonly field: Field;
  /** Set if the label is a heading. */
  readonly headingLevel?: number;
  /** Set if the label is a bullet. */
  readonly bulletIndent?: number;
  /** Whether its first line has the form "Budget: 50k", so that further lines of that form belong to it. */
  hasSublabels?: boolean;
  hasBullets?: boolean;
  endsWithSubheading?: boolean;
  /** Infinity if the first item is on the label's line. */
  firstItemIndent?: number;
}

const BULLET = /^\s*([-*+–]\s|[•◦▪·]|\d{1,3}[.)]\s)\s*(\[[ x]\]\s+)?/i;
const RULE = /^\s*(-{3,}|={3,}|\*{3,})$/;
const FENCE = /^\s*(```|~~~)[^`]*$/;
const ANY_LABEL = /^([*_]{0,2}\p{Lu}[^:.,]{0,40}:[*_]{0,2}(\s|$)|(\*\*|__)[^*_]{1,40}\3$)/u;
const MEETING_LABEL =
  /^[*_]{0,2}(attendees|participants|present|apologies|date|agenda|notes?|next (steps|meeting)|action( item)?s)[*_]{0,2}(:|$)/i;

/**
 * Reads labels ("Company: Contoso"), headings ("## Challenges") and tables. Text under no known label is kept in
 * the description. A company is never guessed from prose, since its name is sent to a search provider.
 */
export function readNotes(text: string): Notes {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const reader = new NotesReader();
  for (let index = 0; index < lines.length;) {
    const table = readTable(lines, index);
    if (table) reader.addTable(table);
    else reader.addLine(lines[index] ?? '');
    index += table?.lines.length ?? 1;
  }
  return reader.notes;
}

class NotesReader {
  readonly notes: Notes = {
    company: [],
    industry: [],
    description: [],
    challenges: [],
    constraints: [],
    successMeasures: [],
  };
  private section: Section = { field: 'description' };
  private previousLine = '';
  private isInCodeBlock = false;

  addTable(table: Table): void {
    const { field, hasBullets } = this.section;
    const list = isListField(field) && !this.isInCodeBlock ? field : undefined;
    const hasOwnLabels = hasBullets && table.rows.some(([label]) => findField(label));
    for (const [target, value] of getTableEntries(table, hasOwnLabels ? undefined : list))
      this.addValue(target, value, value);
    if (list) Object.assign(this.section, { hasBullets: true, hasSublabels: false });
    else this.endSection();
    this.previousLine = '';
  }

  addLine(line: string): void {
    const isFence = FENCE.test(line);
    if (isFence) this.isInCodeBlock = !this.isInCodeBlock;
    if (isFence || this.isInCodeBlock) {
      this.endSection();
      this.notes.description.push(line);
      return;
    }
    if (RULE.test(line)) {
      // A rule directly below a label is a setext heading underline.
      if (this.section.firstItemIndent !== undefined) this.endSection();
      return;
    }
    if (this.isPastList(line)) this.endSection();
    // In a list, "- Client: will not share data" is an item.
    const label = isListField(this.section.field) && BULLET.test(line) ? undefined : parseLabel(line);
    if (label) this.section = label.section;
    const value = label?.value ?? line;
    const { field } = this.section;
    if (isListField(field)) this.addListLine(value, label !== undefined);
    else this.addValue(field, value, line);
    if (!isListField(field) && value !== '') this.endSection();
    this.previousLine = label && value === '' ? '' : line;
  }

  private isPastList(line: string): boolean {
    const {
      headingLevel = Infinity,
      bulletIndent,
      firstItemIndent,
      hasSublabels,
      hasBullets = false,
    } = this.section;
    const level = getHeadingLevel(line);
    if (level !== undefined) return level <= headingLevel;
    // "1. Challenges" with nothing after it may have its items at the same indentation.
    if (BULLET.test(line))
      return (
        bulletIndent !== undefined &&
        line.search(/\S/) <= bulletIndent &&
        (firstItemIndent ?? -1) > bulletIndent
      );
    if (MEETING_LABEL.test(line)) return true;
    if (ANY_LABEL.test(line)) return hasSublabels === false;
    return hasBullets && this.previousLine === '' && /^\S/.test(line);
  }

  private addListLine(line: string, followsLabel: boolean): void {
    if (line === '') return;
    const { section, previousLine } = this;
    const isSublabel = !followsLabel && ANY_LABEL.test(line);
    section.hasSublabels ??= isSublabel;
    section.firstItemIndent ??= followsLabel ? Infinity : line.search(/\S/);
    if (BULLET.test(line)) section.hasBullets = true;
    // "Technical:" only groups the items below it.
    if (isSublabel && /:[*_]{0,2}$/.test(line)) return;
    // A subheading is an item itself, unless bullets follow it.
    if (section.endsWithSubheading && BULLET.test(line)) this.notes[section.field].pop();
    section.endsWithSubheading = getHeadingLevel(line) !== undefined;
    const isWrapped =
      !followsLabel && /[^:]$/.test(previousLine) && !BULLET.test(line) && /^(\s|\p{Ll})/u.test(line);
    const itemStart = isWrapped ? this.notes[section.field].pop() : undefined;
    const item = line.replace(/^#+\s/, '').trim();
    if (itemStart === undefined) this.addValue(section.field, item, line);
    else this.notes[section.field].push(`${itemStart} ${item}`);
  }

  private addValue(field: Field, value: string, line: string): void {
    const item = value.replace(BULLET, '').trim();
    if (field === 'description') this.notes.description.push(value);
    else if (item === '') return;
    else if (isListField(field)) this.notes[field].push(item);
    else if (isName(unwrapName(item))) this.notes[field].push(unwrapName(item));
    else this.notes.description.push(line);
  }

  private endSection(): void {
    this.section = { field: 'description' };
  }
}

function getHeadingLevel(line: string): number | undefined {
  return /^#{1,6}(?=\s)/.exec(line)?.[0].length;
}

function parseLabel(line: string): { section: Section; value: string } | undefined {
  const [label, ...rest] = line
    .replace(/^#{1,6}\s+/, '')
    .replace(BULLET, '')
    .split(':');
  const field = findField(label);
  if (field === undefined) return undefined;
  const bulletIndent = BULLET.test(line) ? line.search(/\S/) : undefined;
  const value = rest
    .join(':')
    .replace(/^(\*\*|__)(?=\s|$)/, '')
    .trim()
    .replace(/^[>|]-?$/, '');
  return { section: { field, headingLevel: getHeadingLevel(line), bulletIndent }, value };
}

function unwrapName(value: string): string {
  return value.replace(/^(\*\*|["'“])(.+)(\*\*|["'”])$/, '$2').replace(/\s+/g, ' ');
}

/** Distinguishes a name from a sentence, which may also follow a "Company" label. */
function isName(value: string): boolean {
  return value.split(' ').length <= 8 && !/^([Ww]e|[Tt]hey|I)([ '’]|$)| (is|are) /.test(value);
}
