import { withTempDirectory } from '@groundwork/files';
import type { Files } from '@groundwork/git';
import { SETTINGS } from '@groundwork/host';
import { Sandbox, type SandboxedCommand, type SandboxResult } from '@groundwork/sandbox';
import { Inject, Injectable } from '@nestjs/common';
import { ProjectDirectory } from '../files/project-directory';
import type { ProjectRecord } from '../projects/project-record';
import { FrameworkRuntime } from '../runtimes/frameworks';
import { NodeRuntime } from '../runtimes/node';
import { PythonRuntime } from '../runtimes/python';
import type { PrepareOptions, Runtime, Toolchain } from '../runtimes/runtime';
import type { Settings } from '../settings';

/** A temporary copy of a project, with its dependencies. */
export interface TempWorkspace {
  /** The project's code can create symbolic links here. ProjectDirectory does not follow them. */
  readonly directory: ProjectDirectory;
  readonly toolchain: Toolchain;
  /** Runs `command` in the sandbox, with this workspace as working directory. */
  run(command: Omit<SandboxedCommand, 'directory'>): Promise<SandboxResult>;
}

/** Runs all project code, always in a temporary copy, so the code cannot modify the project's directory. */
@Injectable()
export class SandboxRunner {
  readonly sandbox: Sandbox;
  readonly runtimes: Readonly<Record<ProjectRecord['runtime'], Runtime>>;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.sandbox = new Sandbox(settings);
    this.runtimes = {
      node: new NodeRuntime(settings),
      vitest: new FrameworkRuntime(settings, 'vitest'),
      jest: new FrameworkRuntime(settings, 'jest'),
      mocha: new FrameworkRuntime(settings, 'mocha'),
      python: new PythonRuntime(settings),
    };
  }

  async withWorkspace<T>(
    runtime: Runtime,
    files: Files,
    options: PrepareOptions,
    callback: (workspace: TempWorkspace) => Promise<T>,
  ): Promise<T> {
    await this.sandbox.requireAvailable();
    const toolchain = await runtime.prepare(files, options);
    return withTempDirectory((root) => {
      const directory = new ProjectDirectory(root);
      const links = Object.entries(toolchain.links);
      directory.populate(
        new Map(links.map(([name, target]) => [name, { kind: 'link', content: Buffer.from(target) }])),
      );
      directory.populate(files);
      const run: TempWorkspace['run'] = ({ readable = [], binDirectories = [], signal, ...command }) =>
        this.sandbox.run({
          ...command,
          directory: root,
          binDirectories: [...toolchain.binDirectories, ...binDirectories],
          readable: [...toolchain.readable, ...readable],
          signal: signal ? AbortSignal.any([options.signal, signal]) : options.signal,
        });
      return callback({ directory, toolchain, run });
    });
  }
}
