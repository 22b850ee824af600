import type { BUILT_IN_TEMPLATES } from '@groundwork/poc-runner/contract';

type Template = (typeof BUILT_IN_TEMPLATES)[number];

const TEMPLATE_KEYWORDS: readonly (readonly [Template, string])[] = [
  [
    'python',
    String.raw`python\d?|pypi|pytest|fastapi|django|flask|pydantic|pandas|numpy|streamlit|sqlalchemy`,
  ],
  ['cloudflare-worker', String.raw`cloudflare workers?|wrangler|durable objects?|(?<=(?:on|to) )cloudflare`],
  ['node-ts', String.raw`typescript|nestjs`],
  ['node', String.raw`javascript|node\.?js|express\.?js|fastify`],
];

const NEGATION_PREFIX =
  /\b(not|no|without|never|avoid|instead of|rather than|from|replaces?|replacing)\s+((in|use|using|an?|the|our|old)\s+)*$/i;
const REQUEST_PREFIX = /\b(in|into|to)\s+$/i;

/**
 * Returns the template that `text` requests ("in Python"), or else the first one that it mentions without a
 * negation.
 */
export function chooseTemplate(text: string): Template {
  const mentions = TEMPLATE_KEYWORDS.flatMap(([template, keywords]) =>
    [...text.matchAll(new RegExp(String.raw`\b(${keywords})\b`, 'gi'))].flatMap(({ index }) => {
      const prefix = text.slice(Math.max(0, index - 40), index);
      return NEGATION_PREFIX.test(prefix)
        ? []
        : [{ template, index, isRequested: REQUEST_PREFIX.test(prefix) }];
    }),
  ).sort((a, b) => Number(b.isRequested) - Number(a.isRequested) || a.index - b.index);
  const mentionedTemplates = mentions.map(({ template }) => template);
  if (mentionedTemplates[0] === 'python') return 'python';
  // The most specific template wins, because a Worker or a TypeScript service is also described as running on
  // Node.js.
  return (
    (['cloudflare-worker', 'node-ts'] as const).find((template) => mentionedTemplates.includes(template)) ??
    'node'
  );
}
