import { isTestFile } from './dummy-values';
import { findInlineSecrets } from './find-secrets';
import { PASSWORD_HASH } from './positional-secrets';
import { mergeSecrets, NAMED_VALUE, type Secret } from './secret';
import { findBlockSecrets } from './secret-blocks';
import { isSecretFile } from './secret-files';
import { PASSWORD_WORD } from './secret-names';
import { getLinePrefix } from './text-context';
import { LIKELY_SECRET, STRONG_KEYWORD } from './unnamed-secrets';
import { getShape, Shape } from './value-shape';

/** Words and character sequences that mark a value as a dummy. */
const DUMMY_MARKER =
  /test|dummy|fake|mock|example|sample|demo|change[_ -]?(?:me|this|it)|(?<![a-z])dev(?:elopment)?(?![a-z])|local|insecure|not[_ -]?(?:a[_ -]?)?real|placeholder|abcde|123456|a1b2c3|deadbeef/i;
const STOCK_PASSWORD =
  /^(?:my|super|top)?[_-]?(?:p[a@4][s$5]{2}(?:w[o0]rd)?|s[e3]cr[e3]t|admin|postgres|root|guest|hunter)[_-]?\d{0,4}!?$/i;
const HASHED_PASSWORD = /^(?:\$(?:2[abxy]|argon2\w*)|pbkdf2\w*|bcrypt\w*|scrypt|argon2|md5|sha\d+)[$:]/;
const BINARY_CHARACTER = /[^\P{Cc}\s]|\uFFFD/gu;
const PRIVATE_HOST =
  /^(?:[\w-]+|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]|.*\.localhost|host\.(?:docker|containers)\.internal)$/i;
const RESERVED_HOST = /(?:^|\.)(?:example(?:\.(?:com|org|net))?|test|invalid)$/i;
const HOST_AFTER_PASSWORD = /^@(?:tcp\(|\/\/)?(\[[\da-f:]+\]|[\w.-]+)/i;
const HOST_IN_CONNECTION_STRING =
  /(?:\b(?:server|host|data source)=(?:tcp:)?|:\/\/)([\w.-]+)(?![\w.-])[^"'`]*$/i;
/** A host name or IP address that is a quoted string, or that ends the line of a setting. */
const HOST_SETTING =
  /(?:host(?:name)?|server)["']? ?(?:=>|[:=]) ?(?:["']([\w-]+(?:\.[\w-]+)+)["']|([\w-]+(?:\.[\w-]+)+)\r?$)/im;
const HOST_SETTING_DISTANCE = 160;
const PASSWORD_LABEL = new RegExp(String.raw`(?:${PASSWORD_WORD}|pass|pwd)\W{1,8}$`, 'i');
const CREDENTIAL_CONTEXT = new RegExp(
  String.raw`${PASSWORD_WORD}|secret|token|credential|key|auth|log[io]n|connect|client|admin|user|hook`,
  'i',
);
const MIN_RANDOM_LENGTH_IN_TEST = 20;

/**
 * Finds the secrets that must not be published. Masking a dummy value costs little, but a rejection blocks
 * the user, so this excludes the credentials of tests, examples and local development.
 */
export function findLeaks(text: string, file?: string): Secret[] {
  const secrets = [...findBlockSecrets(text, file), ...findInlineSecrets(text, file)];
  if (file !== undefined && isSecretFile(file)) return mergeSecrets(secrets);
  // The bytes of an image or an archive look random, and hold short keywords by chance.
  const isBinary = text.replace(BINARY_CHARACTER, '').length < text.length * 0.9;
  const isInTest = isTestFile(file ?? '');
  return mergeSecrets(
    secrets.filter(
      (secret) =>
        secret.isCertain ||
        isRemoteHostPassword(text, secret, isInTest) ||
        (!isInTest && isBesideRemoteHostSetting(text, secret)) ||
        (!isBinary && isLikelyGenuine(text, secret, isInTest)),
    ),
  );
}

/** A password next to the address of a remote host counts as real, however weak it is. */
function isRemoteHostPassword(text: string, secret: Secret, isInTest: boolean): boolean {
  const host = findHost(text, secret);
  return host !== undefined && !PRIVATE_HOST.test(host) && !(isInTest && RESERVED_HOST.test(host));
}

/** In `{ host: 'db.corp.net', password: '…' }`, the two are only probably related, so placeholders still pass. */
function isBesideRemoteHostSetting(text: string, { start, end }: Secret): boolean {
  const value = text.slice(start, end);
  if (!PASSWORD_LABEL.test(getLinePrefix(text, start))) return false;
  if (isPlaceholderOrHash(value)) return false;
  const context = text.slice(Math.max(0, start - HOST_SETTING_DISTANCE), end + HOST_SETTING_DISTANCE);
  const host = HOST_SETTING.exec(context)?.findLast(Boolean);
  return host !== undefined && !PRIVATE_HOST.test(host) && !RESERVED_HOST.test(host);
}

function isPlaceholderOrHash(value: string): boolean {
  return DUMMY_MARKER.test(value) || STOCK_PASSWORD.test(value) || HASHED_PASSWORD.test(value);
}

function findHost(text: string, { kind, start, end }: Secret): string | undefined {
  if (kind === LIKELY_SECRET) return undefined;
  const linePrefix = getLinePrefix(text, start);
  const pattern = /(?:password|pwd)=$/i.test(linePrefix) ? HOST_IN_CONNECTION_STRING : undefined;
  return HOST_AFTER_PASSWORD.exec(text.slice(end, end + 260))?.[1] ?? pattern?.exec(linePrefix)?.[1];
}

function isLikelyGenuine(text: string, secret: Secret, isInTest: boolean): boolean {
  const { kind, start, end } = secret;
  const label = getLinePrefix(text, start).slice(-60);
  if (kind === PASSWORD_HASH) return false;
  // A block has one value per line, which may follow a key.
  return text
    .slice(start, end)
    .split('\n')
    .map((line) => line.trim().replace(/^[\w.-]+: +/, ''))
    .some((value) => {
      if (isPlaceholderOrHash(value)) return false;
      const shape = getShape(value);
      if (isInTest)
        return (
          shape === Shape.random && value.length >= MIN_RANDOM_LENGTH_IN_TEST && STRONG_KEYWORD.test(label)
        );
      if (kind === LIKELY_SECRET) return shape >= Shape.complex && CREDENTIAL_CONTEXT.test(label);
      if (shape === Shape.chosen)
        return findHost(text, secret) === undefined && (STRONG_KEYWORD.test(label) || kind !== NAMED_VALUE);
      return shape >= Shape.complex;
    });
}
