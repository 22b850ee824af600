import type { File, Files } from '@groundwork/git';
import { parse as parseJsonc } from 'jsonc-parser';
import * as z from 'zod';
import { readManifest } from '../files/manifest';
import { readWholeFile, type RunnerConfig } from './runtime';

const StringMap = z.record(z.string(), z.string()).default({});
const Package = z.object({
  name: z.string().optional().catch(undefined),
  version: z.string().optional().catch(undefined),
  workspaces: z
    .union([z.array(z.string()), z.object({ packages: z.array(z.string()).default([]) })])
    .optional(),
  scripts: StringMap,
  dependencies: StringMap,
  devDependencies: StringMap,
  optionalDependencies: StringMap,
  peerDependencies: StringMap,
  peerDependenciesMeta: z.record(z.string(), z.object({ optional: z.boolean().optional() })).default({}),
  overrides: z.record(z.string(), z.unknown()).default({}),
  jest: z.unknown().optional(),
  mocha: z.unknown().optional(),
  babel: z.unknown().optional(),
});
export type Package = z.infer<typeof Package>;

const TsConfig = z.object({
  extends: z.unknown().optional(),
  compilerOptions: z.object({ paths: z.unknown().optional(), baseUrl: z.unknown().optional() }).default({}),
});

export const PACKAGE_NAME = /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*$/i;

export const NODE_CONFIG: readonly RunnerConfig[] = [
  [/(^|\/)package\.json$/, serializeTestSettings],
  [/(^|\/)node\.config\.json$/, readWholeFile],
  // `paths`, `baseUrl` and `extends` can redirect a test's imports.
  [
    /(^|\/)tsconfig[^/]*\.json$/,
    (path, file) => JSON.stringify(readManifest(path, file, parseJsonc, TsConfig)),
  ],
];

export function readPackage(files: Files, directory = '.'): Package {
  const path = directory === '.' ? 'package.json' : `${directory}/package.json`;
  return readManifest(path, files.get(path), JSON.parse, Package);
}

/** The commands of the test script, with those of the scripts that it runs. */
export function getTestCommands(scripts: Package['scripts']): string[] {
  const unvisitedScripts = new Map(Object.entries(scripts));
  const expandScript = (name: string): string[] => {
    const script = unvisitedScripts.get(name) ?? '';
    unvisitedScripts.delete(name);
    return script.split(/&&|\|\||;/).flatMap((command) => {
      const [, scriptName = '', options = ''] =
        /^\s*(?:npm|pnpm|yarn)(?: run)? (\S+)(?: --(?= ))?(.*)/.exec(command) ?? [];
      return unvisitedScripts.has(scriptName)
        ? expandScript(scriptName).map((expanded) => expanded + options.trimEnd())
        : command.trim();
    });
  };
  return expandScript('test');
}

function serializeTestSettings(path: string, file: File | undefined): string {
  const { scripts, jest, mocha, babel } = readManifest(path, file, JSON.parse, Package);
  return JSON.stringify([
    scripts.pretest,
    scripts.test,
    getTestCommands(scripts),
    scripts.posttest,
    jest,
    mocha,
    babel,
  ]);
}
