import path from 'node:path';
import { removeLinkTargets } from '@groundwork/markdown';
import { type Corpus, extractWords, type Hit, type Searchable, SearchIndex } from '@groundwork/search';
import type { DecisionGraph } from './decision-graph';
import { type DecisionRecord, getRecordName } from './decision-record';
import type { Section } from './record-text';

export interface Match {
  readonly record: DecisionRecord;
  /** From 0 to 1: the share of the question that the record covers. */
  readonly fit: number;
  /** The matching passage, if the match is not mainly in the title or the decision. */
  readonly passage?: Section;
}

export interface Matches {
  /** Highest score first. */
  readonly matches: readonly Match[];
  readonly unknownWords: readonly string[];
}

interface Entry {
  readonly searchable: Searchable;
  /** For each term of the record, how strongly it indicates the record's subject. */
  readonly prominence: ReadonlyMap<string, number>;
}

/** Words that ask about a decision without identifying it. */
const DECISION_QUESTION_WORDS =
  /\b(how come|rationale|reasons?|behind|decisions?|decided?|cho(o?se|sen|ice)|pick(ed)?|prefer(red)?|adopt(ed)?|go(es)? with|went with|us(e[sd]?|ing)|rather|over|versus|vs|current(ly)?|still|govern(s|ing)?|allowed|gets?|need(s|ed)?|wants?|any ?more)\b/gi;
const AGENT_NOUN_SUFFIX = /(?<=^[a-z]{4,})[eo]rs?$/;
const PROMINENCE = { title: 1, decision: 0.9, repeated: 0.8, mentioned: 0.6 };
/** A long record contains most words somewhere, so words outside its best passage weigh less. */
const OUTSIDE_PASSAGE_WEIGHT = 0.6;
const MAX_CANDIDATES = 10;
const MAX_PASSAGE_CHARACTERS = 1200;

/** Finds the records that a question is about. */
export class DecisionSearch {
  private readonly index: SearchIndex;
  private readonly entries = new WeakMap<DecisionRecord, Entry>();
  private readonly corpora = new WeakMap<DecisionGraph, Corpus>();

  /** Without `location`, the index is in memory. */
  constructor(location?: string) {
    this.index = new SearchIndex(location);
  }

  async find(graph: DecisionGraph, question: string): Promise<Matches> {
    const subject = question.replace(DECISION_QUESTION_WORDS, ' ');
    const corpus = this.getCorpus(graph);
    const input = extractWords(subject).length > 0 ? subject : question;
    const first = await this.index.search(corpus, input);
    const query = await this.replaceAgentNouns(corpus, input, first.unknownWords);
    const { hits, terms, unknownWords } = query === input ? first : await this.index.search(corpus, query);
    const idfByTerm = new Map(terms.map(({ term, scores }) => [term, scores.idf]));
    const maxIdf = Math.log(2 + graph.records.length);
    const queryIdfs = new Map(
      extractWords(query).map(({ term }) => [term, Math.min(maxIdf, idfByTerm.get(term) ?? maxIdf)]),
    );

    const ranked = hits.slice(0, MAX_CANDIDATES).flatMap((hit) => {
      const record = graph.byPath.get(hit.key);
      if (!record) return [];
      const match = this.createMatch(record, hit, queryIdfs);
      return [{ match, score: hit.score * (0.5 + match.fit) }];
    });
    return { matches: ranked.sort((a, b) => b.score - a.score).map(({ match }) => match), unknownWords };
  }

  discard(): Promise<void> {
    return this.index.discard();
  }

  close(): Promise<void> {
    return this.index.close();
  }

  /**
   * "linter" and "lint" have different stems, so an unknown agent noun is replaced with its verb if a record
   * has that.
   */
  private async replaceAgentNouns(
    corpus: Corpus,
    query: string,
    unknownWords: readonly string[],
  ): Promise<string> {
    const roots = new Map(
      unknownWords
        .filter((word) => AGENT_NOUN_SUFFIX.test(word))
        .map((word) => [word, word.replace(AGENT_NOUN_SUFFIX, 'ing')]),
    );
    if (roots.size === 0) return query;
    const stillUnknown = (await this.index.search(corpus, [...roots.values()].join(' '))).unknownWords;
    return query.replace(/\p{L}+/gu, (word) => {
      const root = roots.get(word.toLowerCase());
      return root === undefined || stillUnknown.includes(root) ? word : root;
    });
  }

  /** The fit is the IDF-weighted share of the question's terms that are prominent in the record. */
  private createMatch(
    record: DecisionRecord,
    { passage }: Hit,
    queryIdfs: ReadonlyMap<string, number>,
  ): Match {
    const { prominence } = this.getEntry(record);
    const passageTerms = new Set(
      extractWords(passage ? record.text.markdown.text(passage.startLine, passage.endLine) : '').map(
        ({ term }) => term,
      ),
    );
    let [total, matchedWeight, outcomeWeight] = [0, 0, 0];
    for (const [term, idf] of queryIdfs) {
      const termProminence = prominence.get(term) ?? 0;
      const weight =
        termProminence >= PROMINENCE.decision || passageTerms.has(term)
          ? termProminence
          : termProminence * OUTSIDE_PASSAGE_WEIGHT;
      total += idf;
      matchedWeight += idf * weight;
      if (weight >= PROMINENCE.decision) outcomeWeight += idf * weight;
    }
    return {
      record,
      fit: total && matchedWeight / total,
      passage: outcomeWeight < matchedWeight / 3 ? passage : undefined,
    };
  }

  private getCorpus(graph: DecisionGraph): Corpus {
    const corpus = this.corpora.get(graph) ?? {
      versions: new Map(graph.records.map((record) => [record.path, record.version])),
      read: (key) => {
        const record = graph.byPath.get(key);
        if (!record) throw new Error(`The index requested ${key}, which is not a decision record.`);
        return this.getEntry(record).searchable;
      },
    };
    this.corpora.set(graph, corpus);
    return corpus;
  }

  private getEntry(record: DecisionRecord): Entry {
    const entry = this.entries.get(record) ?? toEntry(record);
    this.entries.set(record, entry);
    return entry;
  }
}

function toEntry(record: DecisionRecord): Entry {
  const { title, decision, text, technologies } = record;
  const searchable = {
    title,
    name: getRecordName(record.path),
    group: path.posix.dirname(record.path),
    summary: decision
      ? removeUrls(text.getProse(decision).slice(1).join('\n')).slice(0, MAX_PASSAGE_CHARACTERS)
      : '',
    outline: [
      ...technologies,
      text.findValue('tags') ?? '',
      ...text.markdown.headings.slice(1).map((heading) => heading.text),
    ],
    passages: text.markdown
      .splitPassages({ minLength: 0, maxLength: MAX_PASSAGE_CHARACTERS })
      .map((passage) => ({ ...passage, text: removeUrls(passage.text) })),
  };
  const prominence = new Map<string, number>();
  for (const { term } of searchable.passages.flatMap((passage) => extractWords(passage.text)))
    prominence.set(term, prominence.has(term) ? PROMINENCE.repeated : PROMINENCE.mentioned);
  for (const { term } of extractWords(searchable.summary)) prominence.set(term, PROMINENCE.decision);
  for (const { term } of extractWords(`${title} ${searchable.name} ${record.scope ?? ''}`))
    prominence.set(term, PROMINENCE.title);
  return { searchable, prominence };
}

/** The words in a URL are not about the record's subject. */
function removeUrls(markdown: string): string {
  return removeLinkTargets(markdown).replace(/https?:\/\/\S+/g, ' ');
}
