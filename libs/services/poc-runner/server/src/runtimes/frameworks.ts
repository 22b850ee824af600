import { resolvePackagePath } from '@groundwork/files';
import type { Files } from '@groundwork/git';
import type { Settings } from '../settings';
import { NodeRuntime } from './node';
import { type PrepareOptions, readWholeFile, type RunnerConfig, type Toolchain } from './runtime';
import { findTestCommands, type FRAMEWORKS, listTestCommands } from './test-commands';

type Framework = (typeof FRAMEWORKS)[number];

/**
 * Matches the frameworks' config, compiler config, setup files, and the mocks that Jest applies
 * automatically.
 */
export const FRAMEWORK_CONFIG: RunnerConfig = [
  /(^|\/)(((jest|vitest)[.-](config|workspace|projects|setup)|(vite|babel)\.config|setuptests)(\.\w+)*\.([cm]?[jt]sx?|json)|\.(mocha|babel|swc)rc(\.\w+)?|__mocks__\/.*)$/,
  readWholeFile,
];

/** Runs the project's Vitest, Jest or Mocha, which discovers tests through its own config. */
export class FrameworkRuntime extends NodeRuntime {
  override readonly testPattern: string;

  constructor(
    settings: Settings,
    private readonly framework: Framework,
  ) {
    super(settings);
    this.testPattern = `test/*.test.js, where ${framework} looks for tests`;
  }

  override async prepare(files: Files, options: PrepareOptions): Promise<Toolchain> {
    const { framework } = this;
    const runner = [process.execPath, resolvePackagePath('runners', 'framework-tests.mjs')];
    return {
      ...(await super.prepare(files, options)),
      testCommand: [
        ...runner,
        framework,
        JSON.stringify(findTestCommands(framework, listTestCommands(files))),
      ],
    };
  }
}
