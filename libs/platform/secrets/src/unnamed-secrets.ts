import { type Candidate, CONTEXT, findCandidates } from './candidates';
import { createContextSecret, type Secret } from './secret';
import { PASSWORD_WORD } from './secret-names';
import { getSyntax, isInStringOrComment, isMinified, type Syntax } from './text-context';
import { getShape, Shape } from './value-shape';

export const LIKELY_SECRET = 'likely secret';

const GENERATED_FILE = /(?:\.(?:svg|drawio|excalidraw|lock|sum|map)|-lock\.(?:json|yaml))$/;
const PASSWORD_KEYWORD = new RegExp(
  String.raw`${PASSWORD_WORD}|credential|key ?store|(?<![a-z])(?:pass|pwd?|psk|creds|log[ -]?in|sign[ -]in|wi-?fi)(?![a-z])`,
  'i',
);
export const STRONG_KEYWORD = new RegExp(
  String.raw`${PASSWORD_KEYWORD.source}|secret|token(?!i[sz])|bearer|(?:api|access|private|signing|encryption|licen[cs]e|master|recovery|account)[ _.-]?key`,
  'i',
);
const WEAK_KEYWORD =
  /key|auth(?!or(?!i[sz]))|sign(?!ature|al|ed)|hmac|crypt|cipher|salt|jwt|session|cookie|hook|dsn|connect|admin|root|user|client|unlock|otp|2fa|mfa|basic|protect|ftp|ssh|smtp|ldap|vpn|btoa|[Aa]pi\b|account|\bcodes? is/i;
const ENCODED_LINE = /[A-Za-z\d+/]{60}={0,2}(?:\\n)?[\s"',+]{0,4}$|-----BEGIN/;
const HEX = /^(?:0x)?[\da-f-]+$/i;

/**
 * Finds values that no syntax rule locates. The more a value resembles a credential, the less context it
 * needs.
 */
export function findUnnamedSecrets(text: string, file = ''): Secret[] {
  if (GENERATED_FILE.test(file)) return [];
  const syntax = getSyntax(file);
  // The name of a page or a list, such as `passwords.md`, is a keyword for all its lines.
  const fileName = syntax === 'code' ? '' : file.slice(file.lastIndexOf('/') + 1);
  const secrets: Secret[] = [];
  let previous = { end: -Infinity, length: 0 };
  for (const candidate of findCandidates(text, fileName)) {
    const { value, start } = candidate;
    const end = start + value.length;
    // The keyword that introduces a list of codes is too far from the later ones.
    const continuesList =
      value.length === previous.length &&
      start - previous.end < 24 &&
      !/\w\w/.test(text.slice(previous.end, start));
    if (continuesList || isSecret(candidate, syntax)) {
      secrets.push(createContextSecret([start, end], LIKELY_SECRET));
      if (continuesList || hasKeyword(STRONG_KEYWORD, candidate)) previous = { end, length: value.length };
    }
  }
  return secrets;
}

function isSecret(candidate: Candidate, syntax: Syntax): boolean {
  const { value, shape, linePrefix, lineSuffix, precedingLines } = candidate;
  if (/\s(?:d|points)=["'][^"']*$/.test(linePrefix)) return false;
  if (value.startsWith('//') || /(?::\/\/|\]\((?:\{% \w+ .)?)[^\s"'`]*$/.test(linePrefix))
    return isWebhookPath(candidate);
  const isAloneOnLine = `${linePrefix}${lineSuffix}`.trim() === '';
  if (isMinified(linePrefix, syntax) && !isLiteral(candidate)) return false;
  if (syntax === 'code' && !isAloneOnLine && !isInStringOrComment(linePrefix)) return false;
  if (linePrefix.trim().length <= 1 && ENCODED_LINE.test(precedingLines.at(-2) ?? '')) return false;
  if (shape <= Shape.chosen) return isChosenPasswordInContext(candidate);
  if (HEX.test(value)) return isHexKeyInContext(candidate);
  if (hasKeyword(STRONG_KEYWORD, candidate) || PASSWORD_KEYWORD.test(candidate.heading)) return true;

  const hasAllClasses = /[a-z]/.test(value) && /[A-Z]/.test(value) && /\d/.test(value);
  if (!hasAllClasses)
    return (
      value.length <= 128 &&
      (isLaterArgument(candidate) ||
        (shape === Shape.random && (isClientArgument(candidate) || hasKeyword(WEAK_KEYWORD, candidate, 1))))
    );
  if (shape === Shape.complex)
    return (
      !/[/.]/.test(value) &&
      (hasKeyword(WEAK_KEYWORD, candidate) ||
        /^[A-Z]\w*[!#@$%&*?]\w*$/.test(value) ||
        (isLiteral(candidate) && /[!#@$%&*?]/.test(value)))
    );
  if (isLiteral(candidate) && /[(,] ?.$/.test(linePrefix)) return value.length <= 300;
  return (
    value.length <= 128 &&
    (hasKeyword(WEAK_KEYWORD, candidate) ||
      (value.length >= 16 && value.length <= 64 && !/\/.*\./.test(value)))
  );
}

function isChosenPasswordInContext(candidate: Candidate): boolean {
  const { shape, linePrefix, lineSuffix } = candidate;
  // A user name or a host name has the same shape.
  const isName = /(?:user|name|host|server|account|database|db|\bas|-[uh])[^\w,]{1,6}$/i.test(
    linePrefix.slice(-20),
  );
  const isLoginName =
    /login[^\w,]{1,6}$/i.test(linePrefix.slice(-20)) && /\b(?:pass|pw)|\//i.test(lineSuffix);
  if (isName || isLoginName || /^["'`]?(?:[:=]|, ?["'][^"']*\d)/.test(lineSuffix)) return false;
  const isDelimited = isLiteral(candidate) || /^[\s.,;)|]*$/.test(lineSuffix);
  if (shape === Shape.mixed) return isDelimited && hasKeyword(PASSWORD_KEYWORD, candidate, 2);
  const followsUserName = /(?:@[\w.-]+|\w):$|\w\/ ?$|\s(?:-[pP]|\/p)[ :]$/.test(linePrefix);
  const followsPreposition = /(?:\b(?:is|with|using)|-\w+) $/.test(linePrefix);
  const isWholeValue = isDelimited && /^[\s*-]*(?:[\w .-]{1,30} ?[:=] ?)?["'`]?$/.test(linePrefix);
  return (
    hasKeyword(PASSWORD_KEYWORD, candidate, isDelimited ? CONTEXT.lineCount : 1) ||
    (isWholeValue && (PASSWORD_KEYWORD.test(candidate.heading) || hasKeyword(WEAK_KEYWORD, candidate))) ||
    (isDelimited && hasKeyword(STRONG_KEYWORD, candidate, 1)) ||
    ((isLiteral(candidate) || followsUserName || followsPreposition || isDelimited) &&
      hasKeyword(WEAK_KEYWORD, candidate, 1)) ||
    (isLaterArgument(candidate) &&
      /["'], ?.$/.test(linePrefix) &&
      /\b(?:new |New|open|dial|init|begin)/i.test(linePrefix))
  );
}

/** Most hexadecimal values are hashes and ids. */
function isHexKeyInContext(candidate: Candidate): boolean {
  const { value, linePrefix } = candidate;
  // Commits and SHA-256 digests have 40 and 64 digits.
  const hasOwnLabel = value.length !== 32 && /[a-z]{3}\W*$/i.test(linePrefix);
  if (hasKeyword(STRONG_KEYWORD, candidate, hasOwnLabel ? 1 : CONTEXT.lineCount)) return true;
  if (!hasOwnLabel && PASSWORD_KEYWORD.test(candidate.heading)) return true;
  const isKeyLength = value.length >= 32 && value.length <= 128;
  return (
    isKeyLength &&
    (isClientArgument(candidate) || (!value.includes('-') && WEAK_KEYWORD.test(linePrefix.slice(-60))))
  );
}

/** An id in a URL is public, except in a webhook URL, which is itself the credential. */
function isWebhookPath({ value, linePrefix }: Candidate): boolean {
  return (
    /hook/i.test(linePrefix + value) &&
    !/github\.com|docs?\b/.test(value) &&
    value.split('/').some((segment) => getShape(segment) === Shape.random)
  );
}

function hasKeyword(
  keyword: RegExp,
  { precedingLines, lineSuffix, fileName }: Candidate,
  lineCount = CONTEXT.lineCount,
): boolean {
  return keyword.test(`${precedingLines.slice(-lineCount).join('\n')} ${lineSuffix} ${fileName}`);
}

function isLiteral({ linePrefix, lineSuffix }: Candidate): boolean {
  return /["'`]$/.test(linePrefix) && /^(?:\\[rn]?)?["'`]/.test(lineSuffix);
}

/** In a call, a password follows the host or the user name. */
function isLaterArgument(candidate: Candidate): boolean {
  return isLiteral(candidate) && /\w\([^()[\]]*, ?.$/.test(candidate.linePrefix);
}

/** An SDK's constructor takes its key without a name. */
function isClientArgument(candidate: Candidate): boolean {
  const { linePrefix } = candidate;
  return (
    isLiteral(candidate) &&
    /(?:\b(?:new \w+|init\w*|configure|setup|start)|Client|Api|API)\([^()]*$/.test(linePrefix) &&
    !/uu?id|hash|digest|sha/i.test(linePrefix)
  );
}
