import { getLinePrefix, matchAtOffset } from './text-context';
import { getShape, isPassphrase, Shape } from './value-shape';

/** A word that could be a credential, with its context. */
export interface Candidate {
  readonly value: string;
  readonly start: number;
  readonly shape: Shape;
  readonly linePrefix: string;
  readonly lineSuffix: string;
  readonly fileName: string;
  /** The nearest Markdown heading or INI section above the value. */
  readonly heading: string;
  /** The lines before the value, up to and including `linePrefix`. */
  readonly precedingLines: readonly string[];
}

export const CONTEXT = { charactersBefore: 240, lineCount: 4, charactersAfter: 60 };

/** A run of characters between delimiters, after any escape such as `\n`. */
const CANDIDATE = /(?:\\[nrt])?([\w!#$%&*+./?@^~À-ɏ-]{8,20000}={0,2})/g;
const HAS_NOISE =
  /\d|[a-z][A-Z]{2}[a-z]{1,2}[A-Z]|[A-Z][a-z][A-Z][a-z]{1,2}[A-Z]|[A-Z]{2}[a-z]{1,2}[A-Z]{2}|^[A-Z]{16,}$|^[a-z]{3,12}(?:-[a-z]{3,12}){2,6}\.?$/;
/** Labels of values that look random and are public. */
const PUBLIC_LABEL =
  /(?:sha-?\d{0,3}|md5|hash|digest|sum|integrity|commit|rev(?:ision)?|ref|etag|fingerprint|thumbprint|boundary|opaque|source|target|parent|(?<![a-z])(?:id|h1)|[gu]uid|(?:client|tenant|app|key|user|request|trace|object|subscription)id|nonce|public[ _-]?key(?:token)?|pubkey|ssh-\w{3,8}|nistp\d{3}|version|snapshot|tree|blob)s?[^\w,]{0,12}_?$/i;
const PUBLIC_PREFIX = /(?:[a-z](?:Id|ID)s?[^\w,]{0,12}|;base64,|[Ee][Tt]ag.{0,20}|[?&][\w%-]{1,20}=|\$\{)$/;
/** Checksums, publishable keys, advisories, pinned actions, URL encoding, variables and character classes. */
const PUBLIC_VALUE =
  /^(?:sha\d{1,3}-|pk_|GHSA-|[&#]\w+$)|@[\da-f]{40}$|%[\dA-Fa-f]{2}.*%[\dA-Fa-f]{2}|&[a-z_]+=$|^[a-z\d]{4}(?:-[a-z\d]{4}){2}$|^\w+#\d$|^(?:[Ii]ssue|PR|[Bb]ug|[Tt]icket)s?#|^root@|\$[A-Z_]{4}|[a-z]-z|A-Z|0-9|^@[a-z\d-]+$|^\.{0,2}\/.*[%.]/;
const HEADING_ABOVE = /(?<=^(#{1,6} .{1,80}|\[.{1,80}\])$[^]{0,1000}?)/my;

export function* findCandidates(text: string, fileName: string): Generator<Candidate> {
  for (const { 0: match, 1: run = '', index } of text.matchAll(CANDIDATE)) {
    if (!HAS_NOISE.test(run) || !/[A-Za-z]/.test(run)) continue;
    const value = run.replace(/^[*_]{1,2}|(?:\.{1,3}|\*\*)$/g, '');
    const candidate = readCandidate(text, index + match.indexOf(value), value, fileName);
    if (candidate) yield candidate;
  }
}

function readCandidate(text: string, start: number, value: string, fileName: string): Candidate | undefined {
  const end = start + value.length;
  const shape = /[([]/.test(text.charAt(end)) ? Shape.none : getShape(value);
  if (shape < Shape.mixed || PUBLIC_VALUE.test(value.slice(0, 200))) return undefined;
  if (shape === Shape.mixed && !isPassphrase(value)) return undefined;
  const linePrefix = getLinePrefix(text, start);
  const label = linePrefix.slice(-32);
  if (
    PUBLIC_PREFIX.test(label) ||
    (PUBLIC_LABEL.test(label) && (shape === Shape.random || !label.includes('(')))
  )
    return undefined;
  const [lineSuffix = ''] = text.slice(end, end + CONTEXT.charactersAfter).split('\n', 1);
  const precedingLines = text
    .slice(Math.max(0, start - CONTEXT.charactersBefore), start)
    .split(/\n+/)
    .slice(-CONTEXT.lineCount);
  const heading = matchAtOffset(HEADING_ABOVE, text, start)?.[1] ?? '';
  return { value, start, shape, linePrefix, lineSuffix, precedingLines, fileName, heading };
}
