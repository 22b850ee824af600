import type { Decision } from '@groundwork/context-enricher/contract';
import { isRetired } from './status';

const ARROWS = { supersedes: '== supersedes ==>', amends: '-- amends -->', links: '-.->' } as const;

/** Returns a flowchart of the decisions and their edges. Retired decisions have a dashed border. */
export function toMermaid(decisions: readonly Decision[]): string {
  const ids = new Map(decisions.map(({ path }, index) => [path, `d${index + 1}`]));
  const nodes = decisions.map(({ path, title, status }) => {
    const style = isRetired(status) ? ':::retired' : '';
    return `${ids.get(path)}["${escapeLabel(title)}<br/>(${escapeLabel(status)})"]${style}`;
  });
  const edges = decisions.flatMap((decision) =>
    (['supersedes', 'amends', 'links'] as const).flatMap((relation) =>
      (decision[relation] ?? [])
        .filter((other) => ids.has(other))
        .map((other) => `${ids.get(decision.path)} ${ARROWS[relation]} ${ids.get(other)}`),
    ),
  );
  const lines = [...nodes, ...edges, 'classDef retired stroke-dasharray: 5 5,opacity:0.6'];
  return ['flowchart LR', ...lines.map((line) => `  ${line}`)].join('\n');
}

/** Replaces each character that Mermaid or HTML could parse as syntax with its character code. */
function escapeLabel(text: string): string {
  return text.replace(/[^\p{L}\p{N}\p{M} .,'/?+-]/gu, (character) => `#${character.codePointAt(0)};`);
}
