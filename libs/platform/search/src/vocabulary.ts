import { getEditDistance } from '@groundwork/text';

const SPELLABLE = /^\p{L}{3,30}$/u;

export function isSpellable(word: string): boolean {
  return SPELLABLE.test(word);
}

/**
 * The unstemmed words of a corpus. Spelling correction uses these, because a typo changes the stemmer's
 * output.
 */
export class Vocabulary {
  /**
   * Building sets of the words would exceed the time budget of a search, so the stored text is scanned
   * instead.
   */
  private readonly packs: string[] = [];
  private readonly byInitial = new Map<string, string[]>();

  /** Serialises words for storage and for `add`, as one line for each initial letter. */
  static pack(words: Iterable<string>): string {
    const lines = new Map<string, string>();
    for (const word of words) lines.set(word.charAt(0), `${lines.get(word.charAt(0)) ?? ' '}${word} `);
    return [...lines.values()].join('\n');
  }

  add(pack: string): void {
    this.packs.push(pack);
    for (const line of pack.split('\n')) {
      const lines = this.byInitial.get(line.charAt(1)) ?? [];
      lines.push(line);
      this.byInitial.set(line.charAt(1), lines);
    }
  }

  /** Returns the words within one edit of `input`, or `maxEdits` for a long word. The nearest come first. */
  findCorrections(input: string, maxEdits: 1 | 2): string[] {
    if (input.length < 4) return [];
    const maxDistance = input.length < 8 ? 1 : maxEdits;
    const [first = '', second = ''] = input;
    const rest = input.slice(2);
    const hasInitialTypo = (word: string): boolean =>
      [input.slice(1), second + first + rest].includes(word) ||
      [input, input.slice(1)].includes(word.slice(1));
    const otherInitials = this.findBySuffix(rest).filter(
      (word) => !word.startsWith(first) && hasInitialTypo(word),
    );

    // Each letter that is not in `input` costs one edit, and a pattern rejects words far faster than the edit
    // distance.
    const length = `(?=[^ ]{${input.length - maxDistance},${input.length + maxDistance}} )`;
    const letters = `[${input}]*(?:[^ ${input}][${input}]*){0,${maxDistance}}`;
    const candidates = [...this.findByInitial(input, length + letters), ...otherInitials].filter(
      (word) => word !== input,
    );
    const distances = candidates.map((word) => getEditDistance(input, word, maxDistance));
    return [1, 2].flatMap((distance) => candidates.filter((_, index) => distances[index] === distance));
  }

  /** Returns the words that start with `input`, shortest first: "kubernetes" for "kube". */
  findCompletions(input: string): string[] {
    if (input.length < 4) return [];
    return this.findByInitial(input, `${input}[^ ]+`).sort((a, b) => a.length - b.length);
  }

  /** Splits `input` into two known words: "code" and "review" for "codereview". */
  splitCompound(input: string): string[] {
    for (let cut = 3; cut <= input.length - 3; cut++) {
      const halves = [input.slice(0, cut), input.slice(cut)];
      if (halves.every((half) => this.has(half))) return halves;
    }
    return [];
  }

  private has(word: string): boolean {
    return this.byInitial.get(word.charAt(0))?.some((line) => line.includes(` ${word} `)) ?? false;
  }

  /**
   * Returns the words with the initial of `input` that match `pattern`. `input` has only letters, so it needs
   * no escaping.
   */
  private findByInitial(input: string, pattern: string): string[] {
    const wordPattern = new RegExp(` ${pattern}(?= )`, 'g');
    const found = this.byInitial.get(input.charAt(0))?.flatMap((line) => line.match(wordPattern) ?? []);
    return Array.from(new Set(found), (word) => word.slice(1));
  }

  private findBySuffix(suffix: string): string[] {
    const words = new Set<string>();
    const needle = `${suffix} `;
    for (const pack of this.packs) {
      for (let offset = pack.indexOf(needle); offset >= 0; offset = pack.indexOf(needle, offset + 1)) {
        words.add(pack.slice(pack.lastIndexOf(' ', offset) + 1, offset + suffix.length));
      }
    }
    return [...words].sort();
  }
}
