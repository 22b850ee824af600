import { GroundworkError } from '@groundwork/contracts';
import type { Files } from '@groundwork/git';
import type { Settings } from '../settings';

export type SizeLimits = Pick<Settings['poc'], 'projectFiles' | 'projectBytes'>;

export function enforceProjectSize(limits: SizeLimits, files: number, bytes: number): void {
  if (files <= limits.projectFiles && bytes <= limits.projectBytes) return;
  const [limit, unit] =
    files > limits.projectFiles ? (['projectFiles', 'files'] as const) : (['projectBytes', 'bytes'] as const);
  throw new GroundworkError({
    code: 'TOO_LARGE',
    message: `The project is over the limit of ${limits[limit].toLocaleString('en')} ${unit}.`,
    suggestion: `Add generated files to .gitignore, or raise poc.${limit} in config.yaml.`,
  });
}

export function enforceFilesSize(files: Files, limits: SizeLimits): void {
  enforceProjectSize(limits, files.size, sumFileBytes(files));
}

export function sumFileBytes(files: Files): number {
  return [...files.values()].reduce((sum, { content }) => sum + content.length, 0);
}
