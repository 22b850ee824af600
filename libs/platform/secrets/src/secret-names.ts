import { Shape } from './value-shape';

/** "Password" in English and in the other languages in which settings and runbooks are commonly written. */
export const PASSWORD_WORD = String.raw`p?assword|pass(?:wd|phrase|code|wort)|kennwort|wachtwoord|mot[ _]de[ _]passe|contrase[nñ]a|senha|l[oö]senord|has[lł]o|пароль|密码|密碼|パスワード|비밀번호`;

/** Occurs in every name that `getMinimumShape` accepts. */
export const NAME_KEYWORD = new RegExp(
  `${PASSWORD_WORD}|pass|pw|psw|secret|secure|token|cred|key|auth|psk|salt|pepper|pin|pat|sig|cookie|session|sid|bearer|jwt|seed|mnemonic|community|(?:recovery|backup|access|door|auth\\w{0,9})[ _-]?code`,
  'gi',
);

const KEY_QUALIFIER =
  'api|access|account|app|application|admin|auth|client|consumer|crypto?|decryption|deploy|encryption|hmac|integration|licen[cs]e|master|private|priv|recovery|routing|secret|service|session|shared|sign|signing|storage|subscription|unseal|validation|webhook|write';
const TOKEN_QUALIFIER =
  'api|access|admin|app|auth|bearer|bot|client|deploy|oauth|personal|private|refresh|secret|security|service|session|slack|github|vault';

/**
 * Patterns over a name's lowercase words, joined by spaces. The first match gives the minimum shape of a
 * value.
 */
const NAME_RULES: readonly (readonly [RegExp, Shape])[] = [
  [
    new RegExp(`(${PASSWORD_WORD}|secret|(^| )(pwd|pswd?|psk|pre shared key|mnemonic|seed phrase))$`),
    Shape.plain,
  ],
  [/(^| |db|require|store|key|root|bind|ssh|user|admin|smtp)(pass|pw)$|masterauth$/, Shape.plain],
  [new RegExp(`(^| )((${KEY_QUALIFIER}) ?key|(${TOKEN_QUALIFIER}) ?token|sig|credentials?)$`), Shape.plain],
  [
    /(passwords|secrets|tokens?|api ?keys|(^| )(creds?|pat|pin( code)?|salt|pepper|bearer|jwt|community|(totp|otp|mfa|wallet) seed))$/,
    Shape.mixed,
  ],
  [/(^| )(recovery|backup|access|door|auth|authorization) codes?$/, Shape.mixed],
  [new RegExp(`${PASSWORD_WORD}|(^| )(secret|api ?key) `), Shape.mixed],
  [
    /(keys?|(^| )(auth|authorization|cookie|signature|sid|secure)|sess(ion)?( ?id)?)$|(^| )token |^key material$/,
    Shape.chosen,
  ],
];

/** Suffixes that do not change a name's meaning. */
const NEUTRAL_SUFFIX =
  /( (values?|val|str|string|text|plain(text)?|raw|bytes|b|base|hex|data|prod|production|staging|stage|dev|test|live|old|new|current|previous|primary|secondary|default|fallback|confirm(ation)?|v|\d+))+$/;
/** Names of a secret's metadata, and names that only share a word with a secret's name. */
const UNRELATED_NAME =
  / (file(name)?( \d+)?|path|dir|ur[il]|endpoint|name|ref|arn|type|kind|length|len|size|count|field|label|header|prefix|pattern|regexp?|policy|env|var|command|error|message|prompt|hint|version|ttl|timeout|expiry|format|method|mode|algorithm|encoder|provider|class)s?$|(?<!sess|session) ids?$|^(is ?secret|has|use|no|insecure no)( |$)|(^| )get (password|secret|token)$|web socket key$|(^| )(public|pub|publishable|site|host|cache|sort|partition|foreign|idempotency) ?keys?$|^(proxy|fastcgi|uwsgi|grpc|scgi|render|first|second|one|two|single|multi) pass$|^(existing|tls|image pull|credentials) secrets?$/;

/**
 * Returns the minimum shape of a secret value under `name`, or undefined if `name` does not suggest a secret.
 */
export function getMinimumShape(name: string): Shape | undefined {
  const words = name
    .replace(/([a-z])(?=[A-Z\d])|([A-Z])(?=[A-Z][a-z]|\d)/g, '$1$2 ')
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim()
    .toLowerCase()
    .replace(NEUTRAL_SUFFIX, '');
  if (UNRELATED_NAME.test(words)) return undefined;
  // A lexer's tokens are rarely named like an environment variable.
  if (/^([A-Z\d_]+_)?TOKEN$/.test(name)) return Shape.plain;
  return NAME_RULES.find(([pattern]) => pattern.test(words))?.[1];
}

/** Whether `value` only repeats `name`, or names a variable or a file that holds the secret. */
export function isSecretReference(name: string, value: string): boolean {
  const getLetters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  return (
    value.length < 100 &&
    (getLetters(name).endsWith(getLetters(value)) ||
      /^([A-Z]+_)+(PASSWORD|PASS|SECRET|TOKEN|KEY)(_[A-Z]+)*$|^(\.{0,2}|~)(\/[a-z_.-]+)+\/?$|^https?:\/\/[^\d]*$|^[\w./-]+\.(pem|key|json|txt|p12|jks)$/.test(
        value,
      ))
  );
}
