import { LoggedExecutable } from './logged-executable';

/** A fake for Azure's MCP server. Its invocation log has `{args, env}` for each start, and `{subject}` for each call. */
export class FakeAzureMcp extends LoggedExecutable {
  constructor() {
    super('azmcp', new URL('fixtures/azure-server.ts', import.meta.url));
  }
}
