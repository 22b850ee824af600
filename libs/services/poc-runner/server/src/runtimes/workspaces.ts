import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import type { Files } from '@groundwork/git';
import { matchesPattern } from '@groundwork/text';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import { readManifest } from '../files/manifest';
import { type Package, PACKAGE_NAME, readPackage } from './node-package';

export interface Workspace {
  readonly name: string;
  readonly directory: string;
  readonly manifest: Package;
}

const PnpmWorkspace = z.object({ packages: z.array(z.string()).default([]) }).nullable();

/** The packages that `workspaces` in package.json, or pnpm-workspace.yaml, selects. Sorted by directory. */
export function listWorkspaces(files: Files): Workspace[] {
  const { workspaces = [] } = readPackage(files);
  const pnpm = readManifest(
    'pnpm-workspace.yaml',
    files.get('pnpm-workspace.yaml'),
    parseYaml,
    PnpmWorkspace,
  );
  const patterns = [
    ...(Array.isArray(workspaces) ? workspaces : workspaces.packages),
    ...(pnpm?.packages ?? []),
  ];
  const unsupported = patterns.find((pattern) => /[{[(?]/.test(pattern));
  if (unsupported !== undefined) {
    throw createWorkspaceError(
      `The workspace pattern ${JSON.stringify(unsupported)} is not supported.`,
      'List the directories, or use only "*", "**" and a leading "!".',
    );
  }
  return [...files.keys()]
    .filter((file) => file.endsWith('/package.json'))
    .map((file) => path.posix.dirname(file))
    .filter((directory) => {
      const pattern = patterns.findLast((candidate) =>
        matchesDirectory(candidate.replace(/^!/, ''), directory),
      );
      return pattern !== undefined && !pattern.startsWith('!');
    })
    .sort()
    .map((directory) => {
      const manifest = readPackage(files, directory);
      const { name = path.posix.basename(directory) } = manifest;
      if (PACKAGE_NAME.test(name)) return { name, directory, manifest };
      throw createWorkspaceError(
        `The workspace ${directory} has the invalid name ${JSON.stringify(name)}.`,
        'Set "name" in its package.json to a valid npm package name.',
      );
    });
}

/** Unlike `path.matchesGlob`, this cannot backtrack exponentially on a caller's pattern. */
function matchesDirectory(pattern: string, directory: string): boolean {
  const segments = directory.split('/');
  // `isMatched[count]` is whether the pattern so far matches the first `count` segments.
  let isMatched = [true, ...segments.map(() => false)];
  for (const patternSegment of pattern.split('/').filter((segment) => segment !== '' && segment !== '.')) {
    const previous = isMatched;
    isMatched =
      patternSegment === '**'
        ? previous.map((_value, count) => previous.slice(0, count + 1).includes(true))
        : [
            false,
            ...segments.map(
              (segment, index) => previous[index] === true && matchesPattern(patternSegment, segment),
            ),
          ];
  }
  return isMatched.at(-1) === true;
}

function createWorkspaceError(message: string, suggestion: string): GroundworkError {
  return new GroundworkError({ code: 'VALIDATION_ERROR', message, suggestion });
}
