import { hash } from 'node:crypto';
import path from 'node:path';
import { toPlainText } from '@groundwork/markdown';
import { maskSecrets } from '@groundwork/secrets';
import { extractPaths, normalisePath } from './named-files';
import { RecordText, type Section } from './record-text';
import { extractReferences, type Reference } from './references';
import { parseStatus } from './status';
import { extractTechnologies } from './technologies';

export interface DecisionRecord {
  readonly path: string;
  /** A hash of the record's text. */
  readonly version: string;
  readonly title: string;
  /** The number in the file name. */
  readonly number?: number;
  /** The status that the record itself states. A superseded record may not say that it is. */
  readonly status: string;
  readonly date?: string;
  /** The package that the record belongs to. Undefined for a record of the whole project. */
  readonly scope?: string;
  readonly references: readonly Reference[];
  readonly files: readonly string[];
  readonly technologies: readonly string[];
  readonly context?: Section;
  readonly decision?: Section;
  /** The text with secrets masked. The other fields are derived from it, so they are masked too. */
  readonly text: RecordText;
}

const RECORDS_DIRECTORY = /(^|\/)\.?(adrs?|([a-z]+[-_ ])?decisions?([-_ ](records?|logs?))?)\//i;
const SAMPLES_DIRECTORY = /(^|\/)_*(templates?|fixtures?|testdata|node_modules)_*\//i;
/** A project inside a test directory is test input. A package of tests may still have its own records. */
const TESTS_INPUT = /(^|\/)([a-z\d]+[-_])?tests?\/(?!(docs?|adrs?|decisions)\/)/i;
const INDEX_PAGE = /^_?(readme|index|toc|summary|contributing|changelog)$/i;
/** `adr-template` and `0000-template`, but not `0007-email-template`. */
const TEMPLATE =
  /^(([a-z]+-)?m?adr|decision([-_]record)?)?[\W_\dnx]*(m?adr[-_])?(template|empty|blank)([-_.](m?adr|bare|minimal|short|long|full))*$/i;
const NUMBERED = /^(?:(?:[a-z]+-)?adr[-_ ]?(?:[a-z]+-)?|[a-z]{1,8}[-_])?(\d{1,14})(?!\d)/i;
const DATE = /(?<!\d)((?:19|20)\d\d)([-/.]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)/;
const MAX_TITLE_CHARACTERS = 200;
const MAX_FILES = 50;
/**
 * Records are parsed on the thread that serves calls. Text past this limit is searched as an ordinary file.
 */
const MAX_CHARACTERS = 200_000;

/**
 * Returns undefined if `file` is not a decision record. `isInConfiguredDirectory` is true if the user named
 * its directory as the one for records.
 */
export function readRecord(
  file: string,
  source: string,
  isInConfiguredDirectory = false,
): DecisionRecord | undefined {
  const name = getRecordName(file);
  const hasRecordPath =
    isInConfiguredDirectory || RECORDS_DIRECTORY.test(file) || /(^|[-_])adr[-_ ]?\d/i.test(name);
  const isSample = !isInConfiguredDirectory && (SAMPLES_DIRECTORY.test(file) || TESTS_INPUT.test(file));
  if (TEMPLATE.test(name) || INDEX_PAGE.test(name) || isSample) return undefined;
  // This rejects most of a project's markdown without parsing it.
  if (!hasRecordPath && !/^[#*\d. ]{0,12}Decision( Outcome)?\b(?! \w)/im.test(source)) return undefined;

  const text = new RecordText(maskSecrets(source, { file, end: Math.min(source.length, MAX_CHARACTERS) }));
  const [context, decision, options] = [
    text.findSection('context'),
    text.findSection('decision'),
    text.findSection('options'),
  ];
  const status = text.findValue('status');
  const digits = NUMBERED.exec(name)?.[1];
  const isRecord = hasRecordPath
    ? (digits ?? status ?? decision)
    : decision && (status ?? (context && options));
  const title = extractTitle(text, name);
  if (!isRecord || isPlaceholder(title, status, text.findValue('date'))) return undefined;

  const scope = getScope(file);
  const choices = [decision, options].flatMap((section) => (section ? text.getProse(section).slice(1) : []));
  let files: string[] | undefined;
  let technologies: string[] | undefined;
  return {
    path: file,
    version: hash('sha1', source),
    title,
    number: digits === undefined || DATE.test(name) ? undefined : Number(digits),
    status: parseStatus(status),
    date:
      parseDate(text.findValue('date')) ??
      DATE.exec(`${name} ${status ?? ''}`)?.[0].replace(DATE, '$1-$3-$4'),
    scope,
    references: extractReferences(text),
    // Computed lazily, because both are slow and most queries need neither.
    get files() {
      return (files ??= extractFiles(text, file));
    },
    get technologies() {
      return (technologies ??= extractTechnologies([title, ...choices].join('\n'), text.prose));
    },
    context,
    decision,
    text,
  };
}

/** A record with its own directory, such as `0003-queues/README.md`, is named after the directory. */
export function getRecordName(file: string): string {
  const { dir, name } = path.posix.parse(file);
  const directory = path.posix.basename(dir);
  return INDEX_PAGE.test(name) && /^(adr[-_]?)?\d+[-_]\p{L}/iu.test(directory) ? directory : name;
}

function extractTitle({ markdown }: RecordText, name: string): string {
  const [first] = markdown.headings;
  const heading = markdown.title ?? first?.text;
  const isTitle =
    heading !== undefined &&
    !/^(status|context( and problem statement)?|decision( outcome)?)$/i.test(heading);
  return (isTitle ? heading : name.replace(/[-_]+/g, ' ')).slice(0, MAX_TITLE_CHARACTERS);
}

/** Detects a template with any file name by its unfilled placeholders. */
function isPlaceholder(title: string, status = '', date = ''): boolean {
  return (
    date === 'DATE' ||
    /^(\[[^\]]*\]|\{.*\}|<.*>)$/.test(title) ||
    (/\btitle\b/i.test(title) && /[|/,] ?(accepted|rejected) ?[|/,]/i.test(status))
  );
}

/** Returns an ISO date. An ambiguous date, such as 01/02/2024, is returned unchanged. */
function parseDate(rawDate: string | undefined): string | undefined {
  const text = toPlainText(rawDate?.split('\n')[0] ?? '');
  const iso = DATE.exec(text)?.[0].replace(DATE, '$1-$3-$4');
  if (iso !== undefined || !/\d/.test(text)) return iso;
  const inWords = /^(\d\d?[ -][a-z]{3,9},?|[a-z]{3,9} \d\d?,?)[ -]\d{4}/i.exec(
    text.replace(/(?<=\d)(st|nd|rd|th)/, ''),
  );
  const time = inWords ? Date.parse(`${inWords[0]} UTC`) : NaN;
  return Number.isNaN(time) ? text.slice(0, 30) : new Date(time).toISOString().slice(0, 10);
}

function getScope(file: string): string | undefined {
  const directory = RECORDS_DIRECTORY.exec(file);
  const scope = file
    .slice(0, directory?.index ?? 0)
    .replace(/(^|\/)(docs?|documentation|architecture)(\/.*)?$/i, '');
  return scope || undefined;
}

/**
 * A link is relative to the record's directory. Any other path is relative to the root or to the record's
 * package.
 */
function extractFiles({ prose, markdown }: RecordText, file: string): string[] {
  const link = /\]\(([^()\s#]*)[^()]*\)/g;
  const lines = [...markdown.fields.values(), ...prose].filter(Boolean);
  const linked = lines
    .flatMap((line) => [...line.matchAll(link)].map(([, target = '']) => target))
    .filter((target) => target !== '' && !/[:@?]/.test(target))
    .map((target) => (target.startsWith('/') ? target : path.posix.join(path.posix.dirname(file), target)));
  const files = [...linked, ...lines.flatMap((line) => extractPaths(line.replace(link, ']')))]
    .map(normalisePath)
    .filter((namedPath) => !/^\.\.?(\/|$)|^$|\.(mdx?|markdown|png|jpe?g|gif|svg)$/i.test(namedPath));
  return [...new Set(files)].slice(0, MAX_FILES);
}
