import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { LoggedExecutable } from './logged-executable';

interface Behaviour {
  /** The name of its `ask` tool. */
  readonly tool?: string;
  /** Questions with these words wait for their answer until the behaviour changes. */
  readonly hold?: string;
  /** Questions with these words get this text, which is marked as an error unless it says otherwise. */
  readonly refuse?: { readonly about: string; readonly text: string; readonly isError?: boolean };
}

/** A fake for Work IQ. Its invocation log has `{args, env, pid}` for each start, and `{tool, question}` for each call. */
export class FakeWorkIq extends LoggedExecutable {
  constructor(behaviour: Behaviour = {}) {
    super('workiq', new URL('fixtures/work-iq-server.ts', import.meta.url));
    this.behave(behaviour);
  }

  behave(behaviour: Behaviour): void {
    const file = path.join(this.directory, 'behaviour');
    writeFileSync(`${file}.new`, JSON.stringify(behaviour));
    renameSync(`${file}.new`, file);
  }
}
