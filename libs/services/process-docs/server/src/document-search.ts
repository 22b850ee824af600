import type { Output } from '@groundwork/contracts';
import type { searchProcesses } from '@groundwork/process-docs/contract';
import { type Corpus, getIndexLocation, type Ranking, SearchIndex, TermLocator } from '@groundwork/search';
import { findBestMatches, removeWeakMatches } from './best-matches';
import type { DocumentDirectory } from './document-directory';
import type { DocumentSet } from './document-set';
import type { HandbookDocument } from './handbook-document';
import { LiteralText } from './literal-text';
import { toSearchable } from './searchable-document';
import type { Settings } from './settings';
import { createSnippet } from './snippet';
import { HANDBOOK_LEXICON } from './synonyms';

/** Increment this when the indexed text of a document changes. It is part of the index's name. */
const TEXT_FORMAT = 2;

/** Ranks documents by the query's words, and always includes those that contain the exact query. */
export class DocumentSearch {
  private index?: SearchIndex;
  private readonly corpora = new WeakMap<DocumentSet, Corpus>();
  private readonly texts = new WeakMap<HandbookDocument, LiteralText>();
  private textCache?: {
    documents: DocumentSet;
    indexed: Ranking['documents'];
    texts: Map<string, LiteralText>;
  };

  constructor(
    private readonly directory: DocumentDirectory,
    private readonly settings: Pick<Settings, 'home'>,
  ) {}

  async search(query: string, limit: number | undefined): Promise<Output<typeof searchProcesses>> {
    const { documents } = this.directory.getContents();
    const { kind, directories } = this.directory;
    this.index ??= new SearchIndex(getIndexLocation(this.settings, kind, [TEXT_FORMAT, directories]), {
      lexicon: HANDBOOK_LEXICON,
    });
    const ranking = await this.index.search(this.getCorpus(documents), query);
    const { matches, phrase, unmatchedWords } = findBestMatches(
      ranking,
      this.getTexts(documents, ranking.documents),
      query,
    );
    const locator = new TermLocator(ranking.terms);
    const shown = limit === undefined ? removeWeakMatches(matches) : matches.slice(0, limit);
    const results = shown.map((match) => {
      const { name, title, description, path } = match.text.document.summary;
      const { snippet, line } = createSnippet(match, phrase, locator);
      return {
        name,
        title,
        description,
        path,
        score: Math.round(match.score * 1000) / 1000,
        snippet,
        line,
      };
    });
    const message = createMessage(
      results.length,
      limit === undefined ? matches.length - shown.length : 0,
      unmatchedWords,
    );
    return { results, ...(unmatchedWords.length > 0 && { unmatchedWords }), ...(message && { message }) };
  }

  async close(): Promise<void> {
    await this.index?.close();
  }

  private getCorpus(documents: DocumentSet): Corpus {
    const corpus = this.corpora.get(documents) ?? {
      versions: new Map(documents.all.map(({ name, file }) => [file.path, `${file.version}:${name}`])),
      read(key) {
        const document = documents.byPath.get(key);
        if (!document) throw new Error(`The index requested ${key}, which is not in the corpus.`);
        return toSearchable(document);
      },
    };
    this.corpora.set(documents, corpus);
    return corpus;
  }

  /** Returns the texts keyed by path, in name order. */
  private getTexts(documents: DocumentSet, indexed: Ranking['documents']): Map<string, LiteralText> {
    if (this.textCache?.documents === documents && this.textCache.indexed === indexed)
      return this.textCache.texts;
    const entries = new Map(indexed.map((entry) => [entry.key, entry]));
    const texts = new Map<string, LiteralText>();
    for (const [key, document] of documents.byPath) {
      const entry = entries.get(key);
      if (!entry) continue;
      const text = this.texts.get(document) ?? new LiteralText(document, entry);
      this.texts.set(document, text);
      texts.set(key, text);
    }
    this.textCache = { documents, indexed, texts };
    return texts;
  }
}

function createMessage(resultCount: number, omittedCount: number, unmatchedWords: readonly string[]): string {
  if (resultCount === 0) return 'No procedure matches. Try other words, or list them all.';
  const quotedWords = unmatchedWords.map((word) => `"${word}"`).join(' or ');
  return [
    quotedWords && `No procedure has ${quotedWords}, so these may be about something else.`,
    omittedCount > 0 && 'Weaker matches are left out: a limit of 50 shows them.',
  ]
    .filter(Boolean)
    .join(' ');
}
