import { foldText, type Hit, type Ranking } from '@groundwork/search';
import { type LiteralText, Phrase } from './literal-text';

export interface Match extends Hit {
  readonly text: LiteralText;
  /** Whether the document contains the phrase. */
  readonly isLiteral: boolean;
}

/** Always selecting this many makes the results for a lower limit a prefix of the same list. */
const MAX_MATCHES = 50;
/** The boost for containing the exact query, as a fraction of the top score. */
const PHRASE_BONUS = 0.1;
/** After the `first` matches, a match is returned only if it has this `share` of the top score. */
const STRONG_MATCH = { first: 10, share: 0.8 };

interface MatchResult {
  readonly matches: Match[];
  readonly phrase: Phrase;
  /** The query words that no document contains. */
  readonly unmatchedWords: string[];
}

/** The phrase is the exact query or, if no document contains that, the query with its typos corrected. */
export function findBestMatches(
  { hits, unknownWords, corrections }: Ranking,
  texts: ReadonlyMap<string, LiteralText>,
  query: string,
): MatchResult {
  const originalPhrase = new Phrase(query);
  // With an unknown word, the other hits rely on corrections, so a document with the exact query must outrank
  // them.
  const matches = selectMatches(hits, texts, originalPhrase, unknownWords.length > 0 ? 1 : PHRASE_BONUS);
  if (matches.some(({ isLiteral }) => isLiteral))
    return { matches, phrase: originalPhrase, unmatchedWords: [] };

  const folded = foldText(query);
  // "Real-time" is also looked up as "realtime", which is not in the query and must not be reported.
  const unmatchedWords = unknownWords.filter((word) => folded.includes(word));
  if (corrections.size === 0) return { matches, phrase: originalPhrase, unmatchedWords };
  const phrase = new Phrase(folded.replace(/\p{L}+/gu, (word) => corrections.get(word) ?? word));
  return { matches: selectMatches(hits, texts, phrase, PHRASE_BONUS), phrase, unmatchedWords };
}

/** Removes low-scoring matches, because nearly every page shares some word with a full question. */
export function removeWeakMatches(matches: readonly Match[]): Match[] {
  const minScore = (matches[0]?.score ?? 0) * STRONG_MATCH.share;
  return matches.filter(
    ({ isLiteral, score }, rank) => rank < STRONG_MATCH.first || isLiteral || score >= minScore,
  );
}

/**
 * Documents that contain the phrase are selected before those that only share words with it. The selection is
 * then sorted by score, with phrase matches in the title first.
 */
function selectMatches(
  hits: readonly Hit[],
  texts: ReadonlyMap<string, LiteralText>,
  phrase: Phrase,
  bonusShare: number,
): Match[] {
  const topScore = hits[0]?.score ?? 1;
  const bonus = topScore * bonusShare;
  const candidates = new Map<string, LiteralText>();
  texts.forEach((text, key) => text.mayContain(phrase) && candidates.set(key, text));

  const titleMatches: Match[] = [];
  const phraseMatches: Match[] = [];
  const termMatches: Match[] = [];
  const classifyHit = ({ key, score, passage }: Hit): void => {
    const candidate = candidates.get(key);
    candidates.delete(key);
    if (candidate?.titleContains(phrase)) {
      titleMatches.push({
        key,
        passage,
        text: candidate,
        isLiteral: true,
        score: score + bonus + 2 * topScore,
      });
    } else if (phraseMatches.length < MAX_MATCHES && candidate?.contains(phrase)) {
      phraseMatches.push({ key, passage, text: candidate, isLiteral: true, score: score + bonus });
    } else if (termMatches.length < MAX_MATCHES && score > 0) {
      const text = texts.get(key);
      if (text) termMatches.push({ key, passage, text, isLiteral: false, score });
    }
  };
  for (const hit of hits) {
    if (candidates.size === 0 && termMatches.length === MAX_MATCHES) break;
    classifyHit(hit);
  }
  for (const key of candidates.keys()) classifyHit({ key, score: 0, passage: undefined });

  return [...titleMatches, ...phraseMatches, ...termMatches]
    .slice(0, MAX_MATCHES)
    .sort((a, b) => b.score - a.score);
}
