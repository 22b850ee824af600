/** In `code` an unquoted value is a variable, in `settings` it runs to the end of its line, and in `text` it is one word. */
export type Syntax = 'code' | 'settings' | 'text';

const SETTINGS_FILE = /\.(ya?ml|ini|cfg|conf|cnf|properties)$/i;
const SOURCE_FILE =
  /\.([cm]?[jt]sx?|pyi?|go|rs|java|kts?|scala|groovy|gradle|cs|fs|vb|swift|rb|php|[ch](pp|xx)?|cc|m|dart|lua|exs?|erl|hs|clj|r|jl|zig|p[lm]|vue|svelte|tf|bicep|proto)$/i;
const MAX_LOOKBEHIND = 200;

export function getSyntax(file = ''): Syntax {
  if (SOURCE_FILE.test(file)) return 'code';
  return SETTINGS_FILE.test(file) ? 'settings' : 'text';
}

/** The part of the line before `offset`. Its length is bounded, so that a scan of one long line stays linear. */
export function getLinePrefix(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - MAX_LOOKBEHIND), offset);
  return before.slice(before.lastIndexOf('\n') + 1);
}

export function isInStringOrComment(linePrefix: string): boolean {
  return (
    /["'`]$|^\s*(\*|--) |(^|\s)(\/\/|\/\*|#)/.test(linePrefix) ||
    ['"', "'", '`'].some((quote) => linePrefix.split(quote).length % 2 === 0)
  );
}

/**
 * On a minified line the opening quote may be outside `linePrefix`, so an unquoted value is indistinguishable
 * from code.
 */
export function isMinified(linePrefix: string, syntax: Syntax): boolean {
  return (
    linePrefix.length === MAX_LOOKBEHIND &&
    (syntax === 'code' || /[;{}](?:var|let|const|return|if|function)\b/.test(linePrefix))
  );
}

/** One pattern that matches wherever one of `patterns` does. Their flags are dropped. */
export function joinPatterns(patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}

/** Runs `pattern`, which must be sticky, at `offset`. */
export function matchAtOffset(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}
