import { toWord } from './words';

export interface Synonym {
  readonly term: string;
  /** True for another form of the same word, and false for a word with a similar meaning. */
  readonly isSame: boolean;
}

/** Each table lists groups of space-separated words. A semicolon or a line break ends a group. */
interface Tables {
  readonly same: string;
  readonly similar: string;
}

/** Maps a term to the synonyms that a document may use instead. */
export class Thesaurus {
  private byTerm?: Map<string, Synonym[]>;

  constructor(private readonly tables: Tables) {}

  getSynonyms(term: string): readonly Synonym[] {
    return (this.byTerm ??= buildSynonymMap(this.tables)).get(term) ?? [];
  }
}

function buildSynonymMap({ same, similar }: Tables): Map<string, Synonym[]> {
  const byTerm = new Map<string, Synonym[]>();
  for (const [table, isSame] of [
    [same, true],
    [similar, false],
  ] as const) {
    for (const group of table.trim().split(/[;\n]/)) {
      const terms = new Set(
        group
          .trim()
          .split(' ')
          .map((word) => toWord(word).term),
      );
      for (const term of terms) {
        const synonyms = byTerm.get(term) ?? [];
        const others = [...terms].filter(
          (other) => other !== term && !synonyms.some((synonym) => synonym.term === other),
        );
        byTerm.set(term, [...synonyms, ...others.map((other) => ({ term: other, isSame }))]);
      }
    }
  }
  return byTerm;
}
