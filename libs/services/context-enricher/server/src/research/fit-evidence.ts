import type { Evidence } from '@groundwork/context-enricher/contract';
import { getResultBytes } from '@groundwork/contracts';
import { truncateText } from '@groundwork/text';
import type { QuestionWords } from './question-words';

/** The first evidence gets this many times the bytes of each other item. */
const FIRST_SHARES = 2;
/** With fewer bytes than this for each excerpt, the last evidence is dropped instead. */
const MIN_EXCERPT_BYTES = 200;
const MAX_LABEL_CHARACTERS = 160;
const QUOTES_BYTES = getResultBytes('');

/** Trims the excerpts so that the evidence takes at most `bytes` of a result. */
export function fitEvidence(evidence: readonly Evidence[], bytes: number, words: QuestionWords): Evidence[] {
  const labelled = evidence.map((item) =>
    item.title === undefined ? item : { ...item, title: truncateText(item.title, MAX_LABEL_CHARACTERS) },
  );
  // Trimming can give startLine as many digits as endLine.
  const frames = labelled.map((item) => ({ ...item, startLine: item.endLine, excerpt: '' }));
  let remainingBytes = bytes - getResultBytes(frames);
  if (evidence.length > 0 && remainingBytes < evidence.length * MIN_EXCERPT_BYTES)
    return fitEvidence(evidence.slice(0, -1), bytes, words);

  const allocations = labelled.map((item, index) => ({
    item,
    index,
    shares: index === 0 ? FIRST_SHARES : 1,
  }));
  let sharesLeft = allocations.reduce((total, { shares }) => total + shares, 0);
  // The smallest excerpts are allocated first, so that their unused bytes go to the others.
  allocations.sort((a, b) => a.item.excerpt.length / a.shares - b.item.excerpt.length / b.shares);
  for (const { item, index, shares } of allocations) {
    const fitted = trimEvidence(item, (remainingBytes * shares) / sharesLeft, words);
    labelled[index] = fitted;
    remainingBytes -= getTextBytes(fitted.excerpt);
    sharesLeft -= shares;
  }
  return labelled;
}

/** Keeps the range of whole lines with the most question terms, and updates the citation to that range. */
function trimEvidence(evidence: Evidence, bytes: number, words: QuestionWords): Evidence {
  const { excerpt, startLine, endLine } = evidence;
  if (getTextBytes(excerpt) <= bytes) return evidence;
  const lines = excerpt.split('\n');
  if (startLine === undefined || endLine !== startLine + lines.length - 1)
    return { ...evidence, excerpt: truncateToBytes(excerpt, bytes) };

  const { first, count } = findBestLineRange(lines, bytes, words);
  return {
    ...evidence,
    startLine: startLine + first,
    endLine: startLine + first + count - 1,
    excerpt: truncateToBytes(lines.slice(first, first + count).join('\n'), bytes),
  };
}

function findBestLineRange(
  lines: readonly string[],
  bytes: number,
  words: QuestionWords,
): { first: number; count: number } {
  const measured = lines.map((line) => ({
    size: getTextBytes(`${line}\n`),
    terms: words.findTerms(line),
    isBlank: !line.trim(),
  }));
  let best = { first: 0, count: 1, held: -1 };
  for (const [first, { isBlank }] of measured.entries()) {
    if (isBlank) continue;
    const matchedTerms = new Set<string>();
    let [count, size] = [0, 0];
    for (let next = first; next < measured.length; next++) {
      const line = measured[next];
      if (!line || ((size += line.size) > bytes && next > first)) break;
      for (const term of line.terms) matchedTerms.add(term);
      if (!line.isBlank) count = next - first + 1;
    }
    if (matchedTerms.size > best.held) best = { first, count, held: matchedTerms.size };
  }
  return best;
}

function truncateToBytes(text: string, bytes: number): string {
  let truncated = text;
  for (
    let size = getTextBytes(truncated);
    size > bytes && truncated.length > 1;
    size = getTextBytes(truncated)
  )
    truncated = truncateText(text, Math.max(1, Math.floor((truncated.length * bytes) / size) - 1));
  return truncated;
}

function getTextBytes(text: string): number {
  return getResultBytes(text) - QUOTES_BYTES;
}
