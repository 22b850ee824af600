/** Whether a question asks for a location in the files, for reasons or rules, or for either. */
export type Intent = 'where' | 'why' | 'open';

const ASKS_WHY = /\b(why|how come|rationale|reasons? (for|behind))\b/i;
const ASKS_WHERE =
  /^\W*(where(?! did we decide)|find|show|(in )?(which|what) (file|function|class|method|module|code))\b/i;
const ABOUT_DECISIONS =
  /\b(decisions?|(we|was|were) decided?|chose|chosen|we (choose|pick|adopt|agree)\w*|governs?|governing|adr[-\s#]*\d+|allowed to|(should|may) (we|i))\b/i;

export function classifyIntent(question: string): Intent {
  if (ASKS_WHERE.test(question)) return 'where';
  return ASKS_WHY.test(question) || ABOUT_DECISIONS.test(question) ? 'why' : 'open';
}
