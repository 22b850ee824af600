/** Tests one path segment. As in git, each character is a byte. */
export type SegmentMatcher = (name: string) => boolean;

export const GLOBSTAR = Symbol('**');
const STAR = Symbol('*');
type Step = typeof STAR | ((character: string) => boolean);

const STEP = /\\[^]|\*+|\[[!^]?(?![!^](?<=\[.))(?:\[:\w+:\]|\\[^]|[^\\])(?:\[:\w+:\]|\\[^]|[^\\\]])*\]|[^]/g;
const MEMBER = /\[:(\w+):\]|\\?([^])(?:-\\?([^]))?/g;
const CLASSES: ReadonlyMap<string, RegExp> = new Map(
  Object.entries({
    ...{ alnum: /[a-z\d]/i, alpha: /[a-z]/i, blank: /[ \t]/, cntrl: /[^ -~\x80-\xff]/, digit: /\d/ },
    ...{ graph: /[!-~]/, lower: /[a-z]/, print: /[ -~]/, punct: /[!-/:-@[-`{-~]/, space: /[ \t\r\n]/ },
    ...{ upper: /[A-Z]/, xdigit: /[\da-f]/i },
  }),
);

/** Encodes `text` with one character for each UTF-8 byte, because git compares names bytewise. */
export function toByteString(text: string): string {
  return /[^\0-\x7f]/.test(text) ? Buffer.from(text).toString('latin1') : text;
}

/** Git folds only ASCII letters. */
export function foldCase(bytes: string): string {
  return bytes.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** Compiles a pattern into one step for each path segment. */
export function compilePath(pattern: string): (typeof GLOBSTAR | SegmentMatcher)[] {
  const steps = splitSegments(pattern).map((segment) =>
    /^\*\*+$/.test(segment) ? GLOBSTAR : compileSegment(segment),
  );
  // "a/**" matches the contents of a, but not a itself.
  return steps.at(-1) === GLOBSTAR ? [...steps, () => true] : steps;
}

export function matchesPath(pattern: string, location: string): boolean {
  return matchesSequence(compilePath(pattern), location.split('/'), GLOBSTAR);
}

/** Splits a pattern at its slashes. A slash in brackets belongs to the character class. */
function splitSegments(pattern: string): string[] {
  const steps = pattern.match(STEP) ?? [];
  return steps
    .map((step) => (/^\\?\/$/.test(step) ? '\n' : step))
    .join('')
    .split('\n');
}

/**
 * Compiles one segment of a pattern. A regular expression would backtrack exponentially on an untrusted
 * `*a*a*a*a*a*b`.
 */
export function compileSegment(glob: string): SegmentMatcher {
  if (!/[*?[\\]/.test(glob)) return (name) => name === glob;
  if (/^\*[^*?[\\]*$/.test(glob)) {
    const suffix = glob.slice(1);
    return (name) => name.endsWith(suffix);
  }
  const steps = (glob.match(STEP) ?? []).map(toStep);
  return (name) => matchesSequence(steps, name, STAR);
}

/** Whether the steps consume all the items. `wildcard` consumes any number of them. */
export function matchesSequence<Wildcard extends symbol>(
  steps: readonly (Wildcard | SegmentMatcher)[],
  items: ArrayLike<string>,
  wildcard: Wildcard,
): boolean {
  let step = 0;
  let retry: { step: number; item: number } | undefined;
  for (let item = 0; item < items.length;) {
    const current = steps[step];
    if (current === wildcard) {
      retry = { step: ++step, item };
    } else if (typeof current === 'function' && current(items[item] ?? '')) {
      step++;
      item++;
    } else if (retry) {
      step = retry.step;
      item = ++retry.item;
    } else {
      return false;
    }
  }
  return steps.slice(step).every((rest) => rest === wildcard);
}

function toStep(source: string): Step {
  if (source.startsWith('*')) return STAR;
  if (source === '?') return () => true;
  // In git, an unclosed bracket or a trailing backslash matches nothing.
  if (source === '[' || source === '\\') return () => false;
  if (source.startsWith('[')) return compileCharacterClass(source.slice(1, -1));
  const literal = source.at(-1);
  return (character) => character === literal;
}

function compileCharacterClass(set: string): SegmentMatcher {
  const isNegated = /^[!^]/.test(set);
  const members = [...set.slice(Number(isNegated)).matchAll(MEMBER)];
  return (character) =>
    isNegated !==
    members.some(([, name, first = '', last = first]) =>
      name === undefined
        ? character === first || (character >= first && character <= last)
        : CLASSES.get(name)?.test(character),
    );
}
