import type { Dependency } from './dependency';

const REPUTATION: Readonly<Record<string, number>> = { High: 3, Medium: 2, Low: 1 };

const normaliseName = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, '');
const removeJsSuffix = (name: string): string => name.replace(/(?<=..)js$/, '');

/**
 * Returns the id of the dependency's docs in Context7's `listing`. The listing comes from a fuzzy search that
 * often ranks a plugin or a tutorial first, so only an entry with the package's name is accepted.
 */
export function chooseLibrary(listing: string, dependency: Dependency): string | undefined {
  const candidates = listing.split(/^-{10}$/m).map((entry) => {
    const getField = (label: string): string =>
      new RegExp(`^- ${label}: (.*)`, 'm').exec(entry)?.[1]?.trim() ?? '';
    const id = getField('Context7-compatible library ID');
    return {
      id,
      similarity: id.startsWith('/') ? scoreSimilarity(dependency, id, getField('Title')) : 0,
      quality:
        (REPUTATION[getField('Source Reputation')] ?? 0) * 1000 + (Number(getField('Benchmark Score')) || 0),
      versions: getField('Versions').split(/,\s*/),
    };
  });
  const [best] = candidates
    .filter(({ similarity }) => similarity > 0)
    .sort((a, b) => b.similarity - a.similarity || b.quality - a.quality);
  const version = best && findClosestVersion(best.versions, dependency.version);
  return best && (version ? `${best.id}/${version}` : best.id);
}

function scoreSimilarity({ name, ecosystem }: Dependency, id: string, title: string): number {
  const [owner = '', repository = ''] = id.split('/').slice(1).map(normaliseName);
  const parts = name
    .replace(/\/v\d+$/, '')
    .split(/[/:]/)
    .map(normaliseName);
  const [last = '', scope] = parts.toReversed();
  if (scope === owner && last === repository) return 3;
  const names = [repository, normaliseName(title)].map(removeJsSuffix);
  const hasName = (requested: string): boolean => names.includes(removeJsSuffix(requested));
  if (hasName(parts.join(''))) return 2;
  if (scope === undefined || scope === 'types') return hasName(last) ? 2 : 0;
  // `@nestjs/core` is documented under NestJS, not under another library that is named "core".
  if (ecosystem === 'npm') return hasName(scope) ? 1 : 0;
  return ecosystem === 'maven' && hasName(last) ? 1 : 0;
}

/** Returns the listed version with the longest common prefix, within the same major version. */
function findClosestVersion(listed: readonly string[], requested: string | undefined): string | undefined {
  const numbers = requested?.split('.') ?? [];
  for (let length = numbers.length; length > (numbers[0] === '0' ? 1 : 0); length--) {
    const start = numbers.slice(0, length).join('.');
    const found = listed.find((version) => version.match(/\d+/g)?.slice(0, length).join('.') === start);
    if (found) return found;
  }
  return undefined;
}
