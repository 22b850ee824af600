import { type Evidence, formatCitation, type ResearchAnswer } from '@groundwork/context-enricher/contract';
import type { Intent } from './intent';

/** Whether an unanswered question may be sent to the web and, if not, why. */
export type WebFallbackState = 'allowed' | 'off in settings' | 'off for this call';

type Outcome = Pick<ResearchAnswer, 'evidence' | 'sources' | 'unmatchedWords' | 'needsWebSearch'>;

const WEB_SUGGESTIONS: Readonly<Record<WebFallbackState, string>> = {
  allowed: 'Search the web yourself, or set up a provider: get_health says how.',
  'off in settings':
    'If the question is not private, try search_web. research.webFallback in config.yaml does that for every such question.',
  'off for this call': 'If the question is not private, try search_web.',
};

export function getNextSteps(
  outcome: Outcome,
  answer: Evidence | undefined,
  intent: Intent,
  web: WebFallbackState,
): string[] {
  const {
    evidence: [closest],
    sources,
    unmatchedWords,
    needsWebSearch,
  } = outcome;
  const failed = sources.filter(({ error }) => error).map(({ name }) => name);
  const isSearchComplete = failed.every((name) => name === 'web');
  const steps = [
    failed.length > 0 && `The answer lacks ${failed.join(' and ')}: see the error under sources.`,
    sources.some(({ name, error }) => name !== 'web' && error?.code === 'TIMEOUT') &&
      'Ask the same question again: an index that is being built keeps its progress.',
    answer?.path !== undefined && `Read ${formatCitation(answer)} in its context before you rely on it.`,
    answer?.source === 'environment' && 'inspect_environment gives these facts in full.',
    !answer &&
      isSearchComplete &&
      (unmatchedWords.length > 0
        ? 'The project may have other words for the unmatched ones, or may not have the thing at all.'
        : `${closest ? `Read ${formatCitation(closest)}, which may still answer it, or ask` : 'Ask'} again in other words. A name or an error message alone works best.`),
    intent === 'why' &&
      answer?.source === 'files' &&
      !failed.includes('graph') &&
      'No decision record clearly covers this, so the evidence may show what is done without saying why.',
    needsWebSearch && WEB_SUGGESTIONS[web],
  ];
  return steps.filter((step) => typeof step === 'string');
}
