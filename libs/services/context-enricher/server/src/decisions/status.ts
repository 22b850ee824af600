import { toPlainText } from '@groundwork/markdown';
import {
  findSelectedOption,
  removeStruckText,
  removeUncheckedItems,
  splitCheckedItems,
} from './selected-text';

export const PARTLY = /\b(part(ial)?ly|in part)\b/i;
export const PARTLY_SUPERSEDED = 'partly superseded';

const STATUSES: Readonly<Record<string, RegExp>> = {
  superseded: /^(super[sc]ee?ded|replaced|obsoleted by)\b/,
  deprecated: /^(deprecated|obsolete|retired|reverted|revoked|no longer (accepted|valid|applies|in force))\b/,
  rejected: /^(rejected|declined|withdrawn|abandoned|not (accepted|approved))\b/,
  accepted: /^(accepted|approved|adopted|agreed|decided|implemented|active|final|done)\b/,
  proposed: /^(proposed|proposal|pending|not yet (accepted|approved)|(in|under) (review|discussion))\b/,
  draft: /^(draft|wip)\b/,
};

const MAX_CUSTOM_STATUS_LENGTH = 30;
/** A status is truncated to this length before patterns are matched against it. */
const MAX_STATUS_CHARACTERS = 4000;
const ISO_DATE = /\b\d{4}-\d\d-\d\d\b/;

const MODAL =
  /\b((may|might|could|can|will|would|shall|should|must|to)( \w+)? (be|get)|not|never|if|once|unless)\b|n[’']t\b/i;
const CONDITION = /\b(if|once|unless|pending|eventually|in (the )?future)\b|\?/i;
/** A field of a template that was left empty, as in "Superseded by: N/A". */
const EMPTY_FIELD = /( by:?|:)\W*(n\/?a|none|nothing|no|not yet|tb[acd]|false|null)?\W*$/;
/** "Rejected alternatives" is about something other than the record. */
const OTHER_SUBJECT = /^\w+ (alternatives?|options?|ideas?)\b/;

/** Returns the standard name of a status. If the record has a status history, the latest entry counts. */
export function parseStatus(rawStatus: string | undefined): string {
  const lines = splitCheckedItems(resolveStatusChoices(rawStatus ?? '')).split('\n');
  const history = lines.flatMap((line) =>
    splitStatements(line)
      .filter(isAsserted)
      .flatMap((statement) => matchStandardStatus(statement) ?? [])
      .map((status) => ({ status, date: ISO_DATE.exec(line)?.[0] ?? '' })),
  );
  if (history.length === 0) return getCustomStatus(lines.flatMap(splitStatements));

  const decided = history.filter(({ status }) => !isUndecided(status));
  if (decided.length > 0 && decided.every(({ date }) => date !== ''))
    return decided.reduce((latest, entry) => (entry.date >= latest.date ? entry : latest)).status;
  const statuses = (decided.length > 0 ? decided : history).map(({ status }) => status);
  const status = statuses.findLast((name) => name !== 'accepted') ?? 'accepted';
  // Accepted and rejected can occur in either order, and a history may list the newest entry first.
  const isContradictory = status === 'rejected' && statuses.includes('accepted');
  return isContradictory && !/→|->/.test(rawStatus ?? '') ? 'unknown' : status;
}

/** A template lists every status. This keeps the one that the author selected, and drops a list with no selection. */
export function resolveStatusChoices(rawStatus: string): string {
  const text = removeUncheckedItems(removeStruckText(rawStatus.slice(0, MAX_STATUS_CHARACTERS)));
  const lines = text
    .split('\n')
    .map((line) => selectOption(line, line.split(/\||(?<=[\p{L}\s*_`>])\/|\bor\b/iu), 2));
  const options = lines
    .flatMap((line) => line.replace(/^\s*[-*+] /, '').split(','))
    .filter((option) => option.trim());
  // Several checked boxes are a history.
  const isList =
    options.every((option) => /^\w+$/.test(normaliseStatement(option))) && !/\d|\[x\]/i.test(text);
  return isList ? selectOption(lines.join('\n'), options, 3) : lines.join('\n');
}

/** Whether the text around a phrase such as "superseded by" negates it, or makes it a plan or a condition. */
export function isHypothetical(before: string, after: string): boolean {
  return MODAL.test(before) || CONDITION.test(after);
}

function selectOption(text: string, options: readonly string[], minStatusCount: number): string {
  const candidates = Map.groupBy(options, (option) => matchStandardStatus(normaliseStatement(option)));
  candidates.delete(undefined);
  const isHistory = options.filter((option) => ISO_DATE.test(option)).length > 1;
  if (candidates.size < minStatusCount || isHistory) return text;
  return findSelectedOption([...candidates.values()].flat()) ?? '';
}

function splitStatements(line: string): string[] {
  return (
    line
      // A link's text is another record's title.
      .replace(/(?<=\p{L}\W{1,8})\[[^[\]]*\](\([^()]*\))?/gu, 'another')
      .split(/[,;(→|]|->|\. /)
      .map(normaliseStatement)
      .filter(Boolean)
  );
}

function normaliseStatement(statement: string): string {
  return toPlainText(statement)
    .toLowerCase()
    .replace(/^\P{L}+|[\s\p{So}\]}]+$/gu, '');
}

function isAsserted(statement: string): boolean {
  const isConditional = CONDITION.test(statement.replace(/^\w+/, ''));
  return !isConditional && !EMPTY_FIELD.test(statement) && !OTHER_SUBJECT.test(statement);
}

/** Returns a team's custom status, such as "on hold". */
function getCustomStatus(statements: readonly string[]): string {
  const custom = statements.find((statement) => !/^(super[sc]ee?des|amend)/.test(statement));
  const isUnclear =
    custom === undefined ||
    matchStandardStatus(custom) !== undefined ||
    isHypothetical(custom, custom) ||
    /^(tb[acd]|todo|n\/?a|none|x|yes|no)$|^(tb[acd]|todo)\b/.test(custom);
  return isUnclear ? 'unknown' : custom.slice(0, MAX_CUSTOM_STATUS_LENGTH).replace(/\.$/, '');
}

export function isUndecided(status: string): boolean {
  return status === 'proposed' || status === 'draft';
}

/** Whether a record with this status no longer applies, or never did. */
export function isRetired(status: string): boolean {
  return ['superseded', 'deprecated', 'rejected'].includes(status);
}

function matchStandardStatus(statement: string): string | undefined {
  const bare = statement
    .replace(PARTLY, '')
    .trim()
    .replace(/^(this (adr|decision|record) )?((is|was|has been|now|later|then|since) +)+/, '');
  const status = Object.keys(STATUSES).find((name) => STATUSES[name]?.test(bare));
  return status === 'superseded' && PARTLY.test(statement) ? PARTLY_SUPERSEDED : status;
}
