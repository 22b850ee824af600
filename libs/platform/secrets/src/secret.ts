export interface Secret {
  /** A label for messages, such as "GitHub token". */
  readonly kind: string;
  /** True if the value's own format identifies it. Otherwise only its context does, and it may be a dummy value. */
  readonly isCertain: boolean;
  /** Offsets in the text, as `slice` takes them. */
  readonly start: number;
  readonly end: number;
}

export type Span = readonly [start: number, end: number];

export const NAMED_VALUE = 'password or key';

export function createContextSecret([start, end]: Span, kind: string = NAMED_VALUE): Secret {
  return { kind, isCertain: false, start, end };
}

/** Sorts `secrets` and joins those that overlap. A certain secret gives its kind to the union. */
export function mergeSecrets(secrets: readonly Secret[]): Secret[] {
  const result: Secret[] = [];
  for (const secret of secrets.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || secret.start >= last.end) {
      result.push(secret);
    } else {
      const preferred = last.isCertain || !secret.isCertain ? last : secret;
      result[result.length - 1] = { ...preferred, start: last.start, end: Math.max(last.end, secret.end) };
    }
  }
  return result;
}
