import { posix } from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import type { Files } from '@groundwork/git';
import { maskSecrets } from '@groundwork/secrets';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import { readManifest } from '../files/manifest';
import { createNonRegistryError } from './installs';
import type { PythonHashes } from './lockfiles';
import { readWholeFile, type RunnerConfig } from './runtime';

const Groups = z.record(z.string(), z.array(z.unknown())).default({});
const PyProject = z.object({
  project: z
    .object({ dependencies: z.array(z.string()).default([]), 'optional-dependencies': Groups })
    .prefault({}),
  'dependency-groups': Groups,
  tool: z.object({ pytest: z.unknown().optional() }).default({}),
});

/** Matches a name, extras, versions and a marker. pip treats a name with an archive extension as a path. */
const REQUIREMENT =
  /^(?![^;]*\.(whl|zip|tar|tgz|gz|bz2|xz)\b)[a-z\d][\w.-]* *(\[[\w, .-]*\] *)?([(<>=!~][\w .*,()<>=!~+]*)?(;(?!.* -)[\w .'"()<>=!~-]*)?$/i;

export const PYTHON_CONFIG: readonly RunnerConfig[] = [
  [
    /(^|\/)pyproject\.toml$/,
    (path, file) => JSON.stringify(readManifest(path, file, parseToml, PyProject).tool),
  ],
  [/(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|(site|user)customize\.py)$/, readWholeFile],
];

export interface PythonRequirements {
  readonly requirements: readonly string[];
  readonly constraints: readonly string[];
  readonly hashes: readonly PythonHashes[];
}

/** From requirements*.txt, the files that they include, and pyproject.toml. Options such as `--index-url` are dropped. */
export function readPythonRequirements(files: Files): PythonRequirements {
  const lines: Record<'requirements' | 'constraints', string[]> = { requirements: [], constraints: [] };
  const hashes: PythonHashes[] = [];
  const queue = new Map<string, keyof typeof lines>();
  for (const [path, { kind }] of files)
    if (kind !== 'link' && /^requirements([-_](dev|tests?))?\.txt$/.test(path))
      queue.set(path, 'requirements');
  // The iterator also visits the entries that the loop adds.
  for (const [path, kind] of queue) {
    const text = readManifest(path, files.get(path), String, z.string());
    for (const line of text
      .replace(/\\(\r\n?|\n)/g, ' ')
      .replace(/(^|\s)#.*/gm, '')
      .split(/[\r\n]+/)) {
      const [, option, target] = /^\s*(?:-([rc])|--(?:requirement|constraint))[ =]*(\S+)/.exec(line) ?? [];
      if (target !== undefined) {
        const included = posix.join(posix.dirname(path), target);
        if (!files.has(included)) throw createIncludeError(path, target);
        if (!queue.has(included))
          queue.set(included, option === 'c' || line.includes('--constraint') ? 'constraints' : kind);
      }
      lines[kind].push(line.replace(/(^|\s)--?[a-z].*/i, ''));
      const [, name, version] =
        /^\s*([\w.-]+)(?:\[.*?\])? *== *(\d[\w.!+]*)\s/.exec(line.replace(';', ' ;')) ?? [];
      const digests = Array.from(line.matchAll(/--hash[ =]sha256:(\w+)/g), ([, digest = '']) => digest);
      if (name !== undefined && version !== undefined && digests.length > 0)
        hashes.push([name, version, digests]);
    }
  }
  const { project, ...rest } = readManifest(
    'pyproject.toml',
    files.get('pyproject.toml'),
    parseToml,
    PyProject,
  );
  const testRequirements = [project['optional-dependencies'], rest['dependency-groups']]
    .flatMap((groups) => ['dev', 'test', 'tests'].flatMap((name) => groups[name] ?? []))
    .filter((entry) => typeof entry === 'string');

  return {
    requirements: validateRequirements([...lines.requirements, ...project.dependencies, ...testRequirements]),
    constraints: validateRequirements(lines.constraints),
    hashes,
  };
}

function validateRequirements(lines: readonly string[]): string[] {
  const requirements = lines.map((line) => line.replace(/\s+/g, ' ').trim()).filter(Boolean);
  for (const requirement of requirements)
    if (!REQUIREMENT.test(requirement)) throw createNonRegistryError(requirement);
  return [...new Set(requirements)].sort();
}

function createIncludeError(path: string, target: string): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `${path} includes ${JSON.stringify(maskSecrets(target).slice(0, 200))}, which is not a file of the project.`,
    suggestion: 'Add that file to the project, or remove the line. Nothing has been written.',
  });
}
