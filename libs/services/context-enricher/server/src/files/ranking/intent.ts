import type { Role } from '../file-roles';

/** The kind of answer that a question asks for. */
type Intent = 'location' | 'behaviour' | 'guidance' | 'name' | 'tests' | 'any';

/** The first matching pattern applies. */
const INTENTS: readonly (readonly [Intent, RegExp])[] = [
  [
    'tests',
    /\b(tested|tests? (for|of|covers?|that)|(which|what|where (is|are) the) (\w+ ){0,3}(tests?|specs?|fixtures?))\b/i,
  ],
  ['guidance', /\b(documented|documentation|docs|guide|readme)\b/i],
  [
    'location',
    /^\W*(where|(which|what) (\w+ )?(file|function|class|method|module|code|package)s?|find|locate)\b|\b(implemented|defined)\b/i,
  ],
  ['guidance', /\b(I|my)\b|\b[Hh]ow (to|(do|can|should) (i|we|you))\b|^\W*([Ww]hy|[Ss]hould|[Cc]an)\b/],
  ['behaviour', /^\W*(how (is|are|does|do)|what happens|when (is|are|does))\b/i],
  ['guidance', /^\W*(what|how|which|is|does|do)\b/i],
  ['name', /^\W*[\w$.:#-]+\W*$/],
];

/** The weight of each file role for each intent. */
const ROLE_WEIGHTS: Readonly<Record<Intent, Record<Role, number>>> = {
  location: {
    code: 1,
    docs: 0.5,
    config: 0.75,
    types: 0.6,
    test: 0.4,
    example: 0.55,
    history: 0.4,
    derived: 0.4,
  },
  behaviour: {
    code: 1,
    docs: 0.85,
    config: 0.75,
    types: 0.6,
    test: 0.4,
    example: 0.55,
    history: 0.5,
    derived: 0.4,
  },
  guidance: {
    code: 0.8,
    docs: 1,
    config: 0.75,
    types: 0.6,
    test: 0.4,
    example: 0.7,
    history: 0.55,
    derived: 0.4,
  },
  name: { code: 1, docs: 0.8, config: 0.8, types: 0.7, test: 0.5, example: 0.6, history: 0.5, derived: 0.5 },
  tests: {
    code: 0.65,
    docs: 0.6,
    config: 0.6,
    types: 0.4,
    test: 1,
    example: 0.5,
    history: 0.4,
    derived: 0.4,
  },
  any: {
    code: 1,
    docs: 0.9,
    config: 0.85,
    types: 0.65,
    test: 0.5,
    example: 0.6,
    history: 0.55,
    derived: 0.45,
  },
};

/** A role that the question names gets the full weight. */
const NAMED_ROLES: readonly (readonly [Role, RegExp])[] = [
  ['example', /\b(examples?|samples?|demos?|benchmarks?)\b/i],
  ['history', /\b(changelog|release notes|licen[cs]ed?)\b/i],
  // These patterns ask about a change, unlike "Which version of Python is needed?".
  [
    'history',
    /\b(in|since) (which|what) (version|release)\b|\b(which|what) (version|release) (was|did|first|\w+ed)\b/i,
  ],
  ['history', /\b(why|when) (was|were) .{1,100} (added|introduced|removed|dropped|deprecated|renamed)\b/i],
  ['types', /\b(typings|type (definitions?|declarations?)|typescript types?)\b/i],
  [
    'config',
    /\b(configured|ci|workflows?|pipelines?|manifests?|dockerfile|helm|terraform|dependenc(y|ies)|ya?ml)\b/i,
  ],
  ['derived', /\b(vendored|third.party|generated code|translations?)\b/i],
];

const ASKS_FOR_CALLS =
  /\b(?:(?:who|what|which \w+) (?:calls?|invokes?)|(?:callers?|call sites?) of) (?:the )?`?([\w$.]+)\W*$|\bwhere (?:is|are) `?([\w$.]+)\W+(?:called|invoked)(?: from)?\W*$/i;

/** Returns the name of the function whose callers `question` asks for. */
export function extractCallee(question: string): string | undefined {
  const [, first, second] = ASKS_FOR_CALLS.exec(question) ?? [];
  return (first ?? second)?.match(/[\w$]+/g)?.at(-1);
}

function classifyIntent(question: string): Intent {
  if (extractCallee(question) !== undefined) return 'location';
  return INTENTS.find(([, pattern]) => pattern.test(question))?.[0] ?? 'any';
}

export function getRoleWeights(question: string): Record<Role, number> {
  const weights = { ...ROLE_WEIGHTS[classifyIntent(question)] };
  for (const [role, pattern] of NAMED_ROLES) if (pattern.test(question)) weights[role] = 1;
  return weights;
}
