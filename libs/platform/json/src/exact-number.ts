declare global {
  interface JSON {
    rawJSON(text: string): object;
  }
}

type Container = Record<string, unknown>;

/**
 * A JSON number that a double would not reproduce: 8123456789012345679, 1e400, -0 or 1.10. JSON.stringify writes its
 * text. It wraps JSON.rawJSON because zod takes a bare raw value for a record, and copies it as `{"rawJSON":"1.10"}`.
 */
export class ExactNumber {
  #rawJson: object | undefined;

  constructor(readonly text: string) {}

  toJSON(): object {
    return (this.#rawJson ??= JSON.rawJSON(this.text));
  }

  toString(): string {
    return this.text;
  }

  /** Returns the nearest finite double. */
  round(): number {
    return Math.max(-Number.MAX_VALUE, Math.min(Number(this.text), Number.MAX_VALUE));
  }
}

export function isJsonObject(value: unknown): value is Container {
  return isContainer(value) && !Array.isArray(value);
}

// No traversal in this file is recursive, because the sender of a value chooses its depth.
export function hasExactNumber(root: unknown): boolean {
  for (const pending = [root]; pending.length > 0;) {
    const value = pending.pop();
    if (value instanceof ExactNumber) return true;
    if (Array.isArray(value)) {
      for (const item of value) if (typeof item === 'object') pending.push(item);
    } else if (isContainer(value)) {
      for (const key in value) if (typeof value[key] === 'object') pending.push(value[key]);
    }
  }
  return false;
}

/** Returns `value` with a double in place of each ExactNumber, for validation. It copies only a value that has one. */
export function roundNumbers<Value>(value: Value): Value {
  return hasExactNumber(value) ? mapExactNumbers(value, (number) => number.round()) : value;
}

export function mapExactNumbers<Value>(value: Value, convert: (number: ExactNumber) => unknown): Value {
  return mapLeaves(value, value, (leaf) => (leaf instanceof ExactNumber ? convert(leaf) : leaf));
}

/** Returns `rounded` with each double replaced by the ExactNumber at the same path of `source`. */
export function restoreNumbers<Value>(rounded: Value, source: unknown): Value {
  if (!hasExactNumber(source)) return rounded;
  return mapLeaves(rounded, source, (leaf, original) =>
    original instanceof ExactNumber && original.round() === leaf ? original : leaf,
  );
}

/** Applies `validate` to the rounded `value`, and returns its output with the exact numbers restored. */
export function validateRounded<Output>(value: unknown, validate: (rounded: unknown) => Output): Output {
  const rounded = roundNumbers(value);
  return rounded === value ? validate(value) : restoreNumbers(validate(rounded), value);
}

/** Copies the containers of `root` that `source` has too, and converts their other members. */
function mapLeaves<Value>(
  root: Value,
  source: unknown,
  convert: (leaf: unknown, original: unknown) => unknown,
): Value {
  const result = { root };
  const pending: [Container, Container][] = [[result, { root: source }]];
  for (let pair = pending.pop(); pair; pair = pending.pop()) {
    const [copy, originals] = pair;
    for (const key of Object.keys(copy)) {
      const [member, original] = [copy[key], originals[key]];
      if (isContainer(member) && isContainer(original)) {
        copy[key] = Array.isArray(member) ? member.slice() : { ...member };
        pending.push([copy[key] as Container, original]);
      } else copy[key] = convert(member, original);
    }
  }
  return result.root;
}

function isContainer(value: unknown): value is Container {
  return typeof value === 'object' && value !== null && !(value instanceof ExactNumber);
}
