import type { RecordText } from './record-text';
import { removeUncheckedItems } from './selected-text';
import { isHypothetical, PARTLY, resolveStatusChoices } from './status';

export type Relation = 'supersedes' | 'supersededBy' | 'amends' | 'amendedBy' | 'links';

/** A reference from one record to another: by a link or file name, by a number, or by both. */
export interface Reference {
  readonly relation: Relation;
  readonly target?: string;
  readonly number?: number;
}

const RELATION =
  /\b(?:(?<replaced>super[sc]ee?ded|replaced|obsoleted|deprecated)|(?<amended>amended|refined|extended|clarified|updated))(?: (?:in part|partly|partially))?(?: on [\d-]+)?[ _-]?by\b|\b(?:(?<replaces>super[sc]ee?des|replaces|obsoletes)|amends|refines|extends|clarifies)\b/gi;

/**
 * The text that may precede a relation whose subject is this record, rather than something that the record
 * discusses.
 */
const SELF_SUBJECT =
  /^\W*((status|note|update|warning)\W+)?((this|it)( (adr|decision|record|document|proposal))? )?((is|was|has|been|now|partly|partially|in part|fully) )*\W*$/i;

const MENTION =
  /\[(?<text>[^[\]]{0,300})\](?:\(<?(?<link>[^()<>]{1,500})>?\)|\[(?<label>[^[\]]{0,100})\])?|(?<![\w./-])(?<file>[\w./-]{1,300}\.(?:mdx?|markdown)\b|\d{3,8}-[a-z][\w-]{0,200})|\b(?:adr|decision)[\s#_-]{0,3}(?<number>\d{1,8})\b/gi;

export function extractReferences(record: RecordText): Reference[] {
  const fields = [...record.markdown.fields].map(([key, value]) => `${key}: ${value}`);
  // Some records have "Superseded [19](…)", without "by".
  const status = resolveStatusChoices(record.findValue('status') ?? '')
    .replace(/^(\P{L}*super[sc]ee?ded)\b[\s:,(–—-]*(?:see )?(?=\[|adr|\d{1,4}\b(?!-\d))/iu, '$1 by ')
    .split('\n');
  const definitions = new Map(
    record.prose.flatMap((line) => {
      const [, label, target] = /^ {0,3}\[([^[\]]+)\]: *(\S+)/.exec(line) ?? [];
      return label && target ? [[label.toLowerCase(), target]] : [];
    }),
  );
  const findMentions = (text: string, relation: Relation): Reference[] =>
    extractMentions(text, relation, definitions);
  const lines = [...fields, ...record.prose].filter((line) => line.trim());
  const statements = lines.map(removeUncheckedItems);
  return [
    ...status.flatMap((_, index) => extractRelations(status, index, () => true, findMentions)),
    ...statements.flatMap((_, index) =>
      extractRelations(statements, index, (before) => SELF_SUBJECT.test(before), findMentions),
    ),
    ...lines.flatMap((line) => findMentions(line, 'links')),
  ];
}

function extractRelations(
  lines: readonly string[],
  index: number,
  isSelfSubject: (before: string) => boolean,
  findMentions: (text: string, relation: Relation) => Reference[],
): Reference[] {
  const line = lines[index] ?? '';
  // A link's text is another record's title, so its words must not be read as a relation.
  const withoutLinks = line.replace(/\[[^[\]]*\](\([^()]*\))?/g, (link) => '_'.repeat(link.length));
  const phrases = [...withoutLinks.matchAll(RELATION)];
  if (!phrases[0] || !isSelfSubject(withoutLinks.slice(0, phrases[0].index).replaceAll('_', ' '))) return [];
  return phrases.flatMap(({ 0: phrase, index: start, groups = {} }, position) => {
    const from = start + phrase.length;
    const sentence =
      withoutLinks.slice(from, phrases[position + 1]?.index).split(/[.;] |\b(?:see|because|which)\b/i)[0] ??
      '';
    const subject =
      withoutLinks
        .slice(0, start)
        .split(/[.;,(|]/)
        .at(-1) ?? '';
    if (/\bwhich\b/i.test(subject) || isHypothetical(subject, sentence)) return [];
    const object = line.slice(from, from + sentence.length);
    const isWhole = !PARTLY.test(withoutLinks.slice(0, from + sentence.length));
    const relation = toRelation(groups, isWhole);
    const targetText =
      /[\p{L}\p{N}]/u.test(object) || line.includes('|') ? object : readContinuation(lines, index);
    const found = findMentions(targetText, relation);
    return found.length > 0 ? found : parseNumberList(targetText).map((number) => ({ relation, number }));
  });
}

function toRelation(
  { replaced, amended, replaces }: Record<string, string | undefined>,
  isWhole: boolean,
): Relation {
  if (replaced) return isWhole ? 'supersededBy' : 'amendedBy';
  if (amended) return 'amendedBy';
  return replaces && isWhole ? 'supersedes' : 'amends';
}

/** Returns the text after a line that ends with "Supersedes:": the next line, or the list below it. */
function readContinuation(lines: readonly string[], index: number): string {
  const following = lines.slice(index + 1, index + 20).filter((line) => line.trim());
  const end = following.findIndex(
    (line, position) =>
      line.search(RELATION) >= 0 ||
      /^#|: /.test(line.split('[')[0] ?? '') ||
      (position > 0 && !/^\s*[-*+] /.test(line)),
  );
  return following.slice(0, end < 0 ? undefined : end).join(' ');
}

/** Parses the numbers in "Superseded by 12" or "supersedes: 3, 4". */
function parseNumberList(text: string): number[] {
  const list = /^[\s:*|#]*(\d{1,4}(?:(?:, ?| and )#?\d{1,4})*)(?:[\s.|]*$|\. )/.exec(text)?.[1];
  return list?.match(/\d+/g)?.map(Number) ?? [];
}

function extractMentions(
  text: string,
  relation: Relation,
  definitions: ReadonlyMap<string, string>,
): Reference[] {
  return [...text.matchAll(MENTION)].flatMap(({ groups = {} }) => {
    const { text: linkText = '', link, label = '', file, number } = groups;
    const target = link ?? file ?? definitions.get((label || linkText).toLowerCase());
    const digits = number ?? /^adr[\s#_-]{0,3}(\d{1,8})\b/i.exec(linkText)?.[1];
    if (target === undefined && digits === undefined) return [];
    return [{ relation, target, number: digits === undefined ? undefined : Number(digits) }];
  });
}
