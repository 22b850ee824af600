import { joinPatterns } from './text-context';

/** How much a value alone resembles a credential. A weaker context requires a higher shape. */
export const Shape = {
  /** A placeholder, a reference or a sentence. */
  none: 0,
  /** Any other literal, such as `swordfish`. */
  plain: 1,
  /** Letters with a digit, a symbol or several hyphens, as many identifiers have too: `hunter2`, `blue-tiger-lamp`. */
  mixed: 2,
  /** Words and a number, as people choose passwords: `lanternmango678`, `Tundra_2018`, `blue-tiger-lamp7`. */
  chosen: 3,
  /** Letters, digits and symbols, or digits for letters: `Summer2024!`, `c0rrecth0rse`. */
  complex: 4,
  /** Generated: `Xk9mQ2vL8pRw`. */
  random: 5,
} as const;
export type Shape = (typeof Shape)[keyof typeof Shape];

const MAX_INSPECTED_LENGTH = 200;

const REFERENCE = joinPatterns([
  // Variables of shells, and format specifiers.
  /^(\\?\$[{(]|\$env:|\$[A-Z_][A-Z_\d]*($|[/:])|\$[a-z_][A-Za-z_]*$|\$\d$|%[\w(]+[%)]s?$|%[-+#\d.]*[a-z]$)/,
  // Templates, and bracketed descriptions.
  /^(@?\{\{|\{[\w.:![\]'" -]*\}|\{$|#\{|\(\(|__\w+__$|<[\w\u00C0-\uFFFF .,:/|'"=<%-]*(>|$)|&lt;|<[%?]|\[[A-Za-z_ ,"'.*-]*(\]|$)|\([^\d]*$)/,
  // YAML's indicators, tags and aliases; symbols; character classes; versions.
  /^([|>][+-]?$|[!&*][A-Za-z][A-Za-z_-]*( |$)|[:@][a-z_]+$|\[[\^A]|[~^]?\d+\.\d+\.[\dx]+$)/,
  // Entries of secret stores, and encrypted values.
  /^((op|vault|env|file|arn|ref\+\w+):|ENC[[(]|@Microsoft\.)/,
]);
const PLACEHOLDER =
  /^((.)\2*$|[\w-]{0,12}(x{5}|\*{3}|\.{3}|…|•)[-x*.•]*$|(your|insert|replace|enter)([_ -]|[a-z]*$)|[a-z_-]*[_-]here$|(true|false|yes|no|on|off|null|nil|none|n\/a|tbd|todo|undefined|empty|value|string|str|text|bytes|int|number|bool(ean)?|object|any|required|optional|enabled|disabled|read|write|inherit|include|omit|same-origin|bearer|basic|redacted|hidden|masked|placeholder)\W?$)/i;
const FUNCTION_WORD =
  /(^| )(an?|the|is|are|was|be|not|to|of|for|in|on|or|and|with|from|by|as|if|it|that|this|you|your|must|should|can|will|has|please|invalid|required|missing|enter|see|ask|use|passwords?|tokens?)([ .,:]|$)/i;

/** Values with digits that are identifiers or locations: URLs, paths, addresses, versions and dates. */
const TECHNICAL_VALUE = joinPatterns([
  /^[a-z][\w+.-]*:\/\/|^(\.{0,2}|~)\/[\w.-]+(\/[\w.@*-]*)*$|^[A-Z]:\\|^--?[a-z][a-z\d-]*$|^[a-z][a-z\d.-]*:\d{2,5}$/,
  /^[\w.+-]+@[\w-]+(\.[\w-]+)*\.[a-z]{2,}$|@[v^~]?\d+(\.[\dx]+)+|@v?\d$/,
  /^[\w./*-]+\.([a-z]{2,5}|p12)(:\d+)*(#[\w-]+|\/[\w./-]*)?$/,
  /^[v^~=<>]*\d+(\.[\dx]+)+([-+][\w.+-]*)?$|^\d{4}-\d\d-\d\d([T_][\d:.+Z-]*)?$/,
  /^\d+(-?[a-z]+)(-[a-z]+)*$(?<!\d{5}.*)/,
]);
/** Links, queries, templates, escapes, regular expressions and member accesses. */
const CODE_FRAGMENT =
  /:\/\/|\]\(|[$%#]\{|\$[A-Z][A-Z\d]*_[A-Z]|\\[\\a-z]|["`]|\[\^|[?&][a-z_]{1,20}=|^\/[a-z%][^A-Z]*$|^[(@:]?[a-z_]\w*(\.[A-Za-z_]+\d?){2}|^[a-z]+\d?\.[A-Z][A-Za-z]+$|^sha\d+-|^\(|[a-z]\(\)|!==|&&\w+\.|^[a-z]+\d*=[a-z\d]+$/;
const TECHNICAL_TERM =
  /(sha|md|aes|rsa|[hrep]s|utf|base|u?int|float|crc|oauth|https?|tls|ssl|ipv|pkcs|rfc|iso|cve|fido|argon|camellia|pbkdf|ed|chacha|poly|socks|ntlm|win|arm|amd|python|alpha|beta)[-_ /#]?v?\d+(?![a-z]\d)|\b[xvh]\d+|x509|k[38]s|i18n|l10n|a11y|e2e|b2[bc]|ec2|\bs3\b|2fa|1password|auth0|log4j|neo4j|[mo]365|route53/gi;

const CHOSEN_PASSWORD =
  /^(?=.{9})(?:\p{L}{3,18}[^\p{L}\d/=]?\d{2,4}|\p{Lu}?\p{Ll}{3,9}\d{2,4}[-_.]?\p{L}{1,9}|\p{L}{3,}[-_.]\p{L}{3,}\d{2,4}|(?:\p{L}{3,}[-_.]){2,5}\p{L}{3,}[-_.]?\d{1,4})[^\p{L}\d]?$/u;

/** The words of kebab-case identifiers, which a passphrase would not have. */
const IDENTIFIER_WORD =
  /pass|secret|token|key|auth|user|name|log|sign|cred|admin|reset|file|form|field|input|button|error|config|server|service|client|account|manage|store|data|test|prod|\b(?:the|and|for|with|not|how|one|two|non|per|new|get|set|use|app|api|web|add)\b|(?:ed|ing|tion|ment|ly|s)\b/;

const SEGMENT = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const SHORT_WORD =
  /^(id|to|by|of|is|in|on|at|as|or|no|up|db|ip|https?|tls|ssl|ssh|xml|html|url|jwt|dns|tcp)$/i;
const UNPRONOUNCEABLE =
  /^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvz][^aeiouyz]|[^aeioubdn]j|[^aeiounr]x|^x[^m]|[^aeiounrtz]z/i;

export function getShape(fullValue: string): Shape {
  const value = fullValue.slice(0, MAX_INSPECTED_LENGTH).trim();
  if (value.length < 3 || !/[\p{L}\d]/u.test(value)) return Shape.none;
  if (PLACEHOLDER.test(value) || REFERENCE.test(value)) return Shape.none;
  if (value.includes(' ') && isPassphrase(value)) return Shape.mixed;
  if (/\s/.test(value))
    return FUNCTION_WORD.test(value) && !/[a-z]\d/i.test(value) ? Shape.none : Shape.plain;
  if (value.length < 6 || TECHNICAL_VALUE.test(value)) return Shape.plain;
  if (CODE_FRAGMENT.test(value)) return Shape.plain;
  if (isRandom(value)) return Shape.random;
  if (/^(\d{4,}(-\d{4,}){2,}|\d{12,}|[a-z]{16,}|[A-Z]{16,})$/.test(value)) return Shape.mixed;
  const stripped = value.replace(TECHNICAL_TERM, '_');
  if (!/\p{L}/u.test(stripped) || /^[A-Z][A-Z\d]*(_+[A-Z]*\d?)+$/.test(value)) return Shape.plain;
  if (!/\d/.test(stripped))
    return /^\p{L}{3,}([-.]\p{L}{3,}){2,}$|\p{L}[!#$%^&*@]+(\p{L}|$)/u.test(value)
      ? Shape.mixed
      : Shape.plain;
  const hasSymbol = /[!#$%^&*@?]/.test(
    value.replace(/%[2-7][\dA-F](?!\d+$)|%[\d.]*[sdvqfx]\b|(?<!\d)\?$/g, ''),
  );
  const substitutionCount = stripped.match(/[A-Za-z][013457]{1,2}(?=[a-z])/g)?.length ?? 0;
  if (value.length >= 8 && (hasSymbol || substitutionCount >= 2)) return Shape.complex;
  return CHOSEN_PASSWORD.test(stripped) ? Shape.chosen : Shape.mixed;
}

export function isPassphrase(value: string): boolean {
  const words = /^[a-z]{3,12}(?:(?:-[a-z]{3,12}){2,6}|(?: [a-z]{3,12}){3,6})\d{0,4}$/;
  return words.test(value) && !IDENTIFIER_WORD.test(value) && !FUNCTION_WORD.test(value);
}

/** Character entropy cannot tell a short key from an identifier, so this measures how much of `value` is not words. */
function isRandom(value: string): boolean {
  if (/^(0x)?[\da-f-]{16,}$/i.test(value)) return /[a-f]/i.test(value) && new Set(value).size >= 8;
  let length = 0;
  let noiseLength = 0;
  let boundaryCount = 0;
  for (const chunk of value.match(/[A-Za-z\d]+/g) ?? []) {
    const segments = chunk.match(SEGMENT) ?? [];
    if (isSingleCaseNoise(chunk, segments.length)) return true;
    length += chunk.length;
    boundaryCount += segments.length - 1;
    if (segments.length <= 2 && chunk.length < 12 && !/^\d+[a-z]|^[a-z][A-Z]$/.test(chunk)) continue;
    for (const segment of segments) if (!isWord(segment)) noiseLength += segment.length;
  }
  const isDense = boundaryCount >= 4 && boundaryCount >= length / 5;
  return (
    (isDense && noiseLength >= Math.max(7, length / 2)) ||
    (noiseLength >= 20 && boundaryCount >= 7 && noiseLength >= length * 0.4)
  );
}

/** Base32 and base36 have no changes of case, but they have scattered digits, and letters that are rare in words. */
function isSingleCaseNoise(chunk: string, segmentCount: number): boolean {
  if (!/^(?:[a-z\d]{16,}|[A-Z\d]{16,})$/.test(chunk) || !UNPRONOUNCEABLE.test(chunk)) return false;
  const rareLetterCount = chunk.match(/[jkqvwxz]/gi)?.length ?? 0;
  return rareLetterCount + segmentCount - 1 >= Math.max(6, chunk.length / 6);
}

function isWord(segment: string): boolean {
  return SHORT_WORD.test(segment) || (segment.length >= 3 && !UNPRONOUNCEABLE.test(segment));
}
