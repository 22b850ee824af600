import { chmodSync } from 'node:fs';
import path from 'node:path';
import { readInvocationLog } from '../invocation-log';
import { createStubCommand } from '../stub-command';
import { createTempDirectory, writeFiles } from '../temp-directory';

/** A script installed as a program in a directory of its own. Its first argument is a file, for a line of JSON on each event. */
export class LoggedExecutable {
  readonly directory = createTempDirectory();
  readonly command: string;
  private readonly journalFile = path.join(this.directory, 'journal');

  constructor(name: string, script: URL) {
    const { command, args } = createStubCommand(script, this.journalFile);
    const line = [command, ...args].map((word) => `'${word}'`).join(' ');
    this.command = path.join(this.directory, name);
    writeFiles(this.directory, { [name]: `#!/bin/sh\nexec ${line} "$@"\n` });
    chmodSync(this.command, 0o755);
  }

  get journal(): unknown[] {
    return readInvocationLog(this.journalFile);
  }
}
