import { extractWords } from '@groundwork/search';

/** Finds the texts that contain the most terms of a question. */
export class QuestionWords {
  private readonly terms: ReadonlySet<string>;

  constructor(question: string) {
    this.terms = new Set(extractWords(question).map(({ term }) => term));
  }

  findTerms(text: string): Set<string> {
    return new Set(
      extractWords(text)
        .map(({ term }) => term)
        .filter((term) => this.terms.has(term)),
    );
  }

  /** Returns the text with the most terms. Ties go to the first. */
  findBestText(texts: readonly string[]): string | undefined {
    const counts = texts.map((text) => this.findTerms(text).size);
    return texts[counts.indexOf(Math.max(...counts))];
  }
}
