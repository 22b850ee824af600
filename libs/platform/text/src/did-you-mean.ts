import { getEditDistance } from './edit-distance';

/** Returns " Did you mean …?" if `input` is a likely typo of one of `names`, and an empty string otherwise. */
export function formatDidYouMean(input: string, names: Iterable<string>): string {
  const normalizeName = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');
  const normalizedInput = normalizeName(input);
  let nearestName: string | undefined;
  let maxDistance = Math.min(2, Math.floor(normalizedInput.length / 3));
  for (const name of names) {
    const distance = getEditDistance(normalizedInput, normalizeName(name), maxDistance);
    if (distance <= maxDistance) [nearestName, maxDistance] = [name, distance - 1];
  }
  return nearestName === undefined ? '' : ` Did you mean "${nearestName}"?`;
}
