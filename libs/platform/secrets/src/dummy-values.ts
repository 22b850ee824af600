import type { Secret } from './secret';
import { getShape, Shape } from './value-shape';

const TEST_FILE =
  /(^|\/)(__)?(tests?|specs?|e2e|fixtures?|mocks?|testdata)(__)?\/|[._-](test|spec)s?\.\w+$|(^|\/)(test_[^/]*|conftest)\.py$|[a-z]Tests?\.\w+$/;
/** A value that consists only of these words is a placeholder, and reveals nothing. */
const PLACEHOLDER_VALUE =
  /^(?:(?:pass(?:word|wd)?|pwd|secret|token|key|api|user(?:name)?|value|my|some|new|old|test|dummy|fake|example|sample|wrong|invalid|foo|bar|baz)[_ -]?){1,4}$/i;
const TEST_WORD = /^\D*(?:pass|secret|token|test|dummy|fake|leak)\D*(?:123\d*)?$|^0?123456/i;
const MIN_TEST_SECRET_LENGTH = 12;

export function isTestFile(file: string): boolean {
  return TEST_FILE.test(file);
}

/** Whether the secret is a placeholder in an example, or an obvious dummy value in a test. */
export function isDummySecret(text: string, { start, end, isCertain }: Secret, file: string): boolean {
  if (isCertain) return false;
  const isInTest = isTestFile(file);
  const isPlaceholder = (word: string): boolean =>
    PLACEHOLDER_VALUE.test(isInTest ? word.replace(/\d{1,4}$/, '') : word);
  const value = text.slice(start, end);
  const before = text.slice(Math.max(0, start - 64), start);
  if (before.endsWith('Basic '))
    return Buffer.from(value, 'base64').toString().split(':').every(isPlaceholder);
  // `user:password@host` only shows URL syntax, whereas `admin:password@host` may be a real credential.
  const userName = /\/\/([^\s/:]*):$/.exec(before)?.[1];
  if (userName !== undefined) return isPlaceholder(value) && (userName === '' || isPlaceholder(userName));
  if (isPlaceholder(value)) return true;
  if (!isInTest) return false;
  const shape = getShape(value);
  return (
    (shape <= Shape.plain && value.length < MIN_TEST_SECRET_LENGTH) ||
    (shape <= Shape.mixed && TEST_WORD.test(value))
  );
}
