import { stem } from 'porter2';
import { foldText } from './fold';
import { STOP_WORDS } from './stop-words';

export interface Word {
  /** The folded, unstemmed word. */
  readonly text: string;
  /** The term under which all forms of the word are indexed. */
  readonly term: string;
  /** True for a whole token whose parts are also indexed as words. */
  readonly isCompound?: boolean;
}

/** Letters and digits, with the joiners of `on-call` and `max_size`, and the endings of `C++` and `C#`. */
const TOKEN = /[\p{L}\p{N}\p{M}]{1,256}(?:[-_][\p{L}\p{N}\p{M}]{1,64}){0,8}(?:(?:\+\+|#)(?![\p{L}\p{N}]))?/gu;
const WORD_BOUNDARY = /[-_]|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const PLAIN_WORD = /^[A-Za-z\d][a-z\d]{0,255}$/;
/**
 * The camelCase boundaries of `WORD_BOUNDARY` for ASCII text, which nearly all code is. Several times faster.
 */
export const ASCII_CAMEL_BOUNDARY = /[a-z](?=[A-Z])|[A-Z](?=[A-Z][a-z]{2})/g;
/** Scripts that do not separate words with spaces. */
const UNSPACED = /([\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}]+)/u;

const MAX_CACHED_STEMS = 30_000;
/** V8 stores a longer substring as a view of its parent string, so caching it would retain the whole text. */
const MAX_CACHED_WORD_LENGTH = 12;
/** Words repeat, and a cache lookup is many times faster than stemming. */
const stemCache = new Map<string, string>();

export function tokeniseText(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** Returns the searchable words of `text`. A compound such as `getUser` yields its parts and the whole. */
export function extractWords(text: string): Word[] {
  if (PLAIN_WORD.test(text)) return toWords([text.toLowerCase()]);
  const words: Word[] = [];
  for (const token of tokeniseText(text)) words.push(...extractTokenWords(token));
  return words;
}

function extractTokenWords(token: string): Word[] {
  if (PLAIN_WORD.test(token)) return toWords([token.toLowerCase()]);
  if (/^[\w-]+$/.test(token))
    return toWords(token.replace(ASCII_CAMEL_BOUNDARY, '$&_').toLowerCase().split(/[-_]/));
  return token
    .normalize('NFKC')
    .split(UNSPACED)
    .flatMap((run) => (UNSPACED.test(run) ? toBigrams(run).map(toWord) : toWords(splitCompound(run))));
}

/** Returns the terms of the words that are written like identifiers, such as "OAuth" and "503". */
export function extractIdentifierTerms(text: string): Set<string | undefined> {
  return new Set(
    tokeniseText(text)
      .filter((token, index) => /[A-Z\d]/.test(index === 0 ? token.slice(1) : token))
      .map((token) => extractWords(token).at(-1)?.term),
  );
}

/** Returns the acronyms of a short title, with and without its stop words: "dod", "sla". */
export function getAcronyms(title: string): Word[] {
  const words = foldText(title).match(/\p{L}+/gu) ?? [];
  const acronyms = [words, words.filter((word) => !STOP_WORDS.has(word))]
    .filter(({ length }) => length >= 3 && length <= 6)
    .map((chosen) => chosen.map((word) => word.charAt(0)).join(''));
  return acronyms.flatMap(extractWords);
}

export function getAdjacentPairs(items: readonly string[]): [string, string][] {
  return items.slice(1).map((second, index) => [items[index] ?? '', second]);
}

export function toWord(folded: string): Word {
  return {
    text: folded,
    term: /^[a-z]+$/.test(folded) ? (stemCache.get(folded) ?? computeStem(folded)) : folded,
  };
}

/**
 * Returns the prefix that all words of `term` share. Stemming can change the end: "policy" gives "polici",
 * and "hoping" gives "hope".
 */
export function getTermPrefix(term: string): string {
  return term.replace(/(?<=...)[ie]$/, '');
}

function computeStem(folded: string): string {
  const term = stem(folded);
  if (stemCache.size === MAX_CACHED_STEMS) stemCache.clear();
  if (folded.length <= MAX_CACHED_WORD_LENGTH) stemCache.set(folded, term);
  return term;
}

function toWords(parts: readonly string[]): Word[] {
  const words: Word[] = [];
  for (const part of parts) if (!STOP_WORDS.has(part)) words.push(toWord(part));
  const whole = parts.length > 1 ? parts.join('') : undefined;
  if (whole && !STOP_WORDS.has(whole))
    words.push({ text: whole, term: toWord(whole).term, isCompound: true });
  return words;
}

function splitCompound(compound: string): string[] {
  // Normalisation can produce punctuation, as it does for "½".
  return compound
    .split(WORD_BOUNDARY)
    .map((part) => foldText(part).replace(/[^\p{L}\p{N}\p{M}+#]/gu, ''))
    .filter(Boolean);
}

function toBigrams(run: string): string[] {
  const characters = Array.from(run);
  if (characters.length === 1) return characters;
  return getAdjacentPairs(characters).map((pair) => pair.join(''));
}
