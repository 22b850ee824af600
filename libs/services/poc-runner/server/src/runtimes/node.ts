import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { resolvePackagePath } from '@groundwork/files';
import type { Files } from '@groundwork/git';
import type { Settings } from '../settings';
import { prepareNodeModules } from './node-modules';
import { readPackage } from './node-package';
import type { PrepareOptions, Runtime, Toolchain } from './runtime';
import { listTestCommands } from './test-commands';

/**
 * The Node executable that runs Groundwork, its shared libraries (in builds such as conda's), and the
 * runners.
 */
export const NODE_FILES = [
  process.execPath,
  path.resolve(process.execPath, '../../lib'),
  resolvePackagePath('runners'),
];

export class NodeRuntime implements Runtime {
  readonly testPattern: string = 'test/*.test.js or test/*.test.ts';

  constructor(private readonly settings: Settings) {}

  isTest(file: string): boolean {
    return /([._-](test|spec)|(^|\/)test)\.[cm]?[jt]sx?$/.test(file);
  }

  getStartCommand(files: Files): string | undefined {
    const { prestart, start } = readPackage(files).scripts;
    // Each script runs in a subshell, as it does with npm. The newline ends a trailing comment.
    return prestart && start ? `(${prestart}\n) && (${start}\n)` : start;
  }

  async prepare(files: Files, options: PrepareOptions): Promise<Toolchain> {
    const { installDirectory, dependencyNames, links, warning } = await prepareNodeModules(
      files,
      this.settings,
      options,
    );
    const node = [process.execPath, '--require', resolvePackagePath('runners', 'node-preload.cjs')];
    const readable = [...NODE_FILES];
    const binDirectories = [path.dirname(process.execPath)];
    if (installDirectory !== undefined) {
      readable.push(installDirectory);
      binDirectories.push(path.join(installDirectory, 'node_modules/.bin'));
      // Imported by absolute path, because a project named "tsx" would otherwise shadow the loader.
      const loader = path.join(installDirectory, 'node_modules/tsx');
      if (dependencyNames.includes('tsx') && links['node_modules/tsx'] === loader)
        node.push('--import', pathToFileURL(createRequire(loader).resolve('tsx')).href);
    }
    const directories = listTestCommands(files).flatMap(({ directory, command }) =>
      command ? directory : [],
    );
    const testCommand = [
      ...node,
      resolvePackagePath('runners', 'node-tests.mjs'),
      JSON.stringify(directories),
    ];
    return { testCommand, readable, binDirectories, links, serverEnv: {}, warning };
  }
}
