import type { Caller } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import { Store } from '@groundwork/store';
import type { Logger } from '@groundwork/telemetry';
import { SandboxRunner } from '../iteration/sandbox-runner';
import type { Snapshot } from '../projects/project';
import { Projects } from '../projects/projects';
import type { Settings } from '../settings';
import { type Preview, serveWorkspace } from './serve-copy';

/** Serves a copy of the project from the sandbox until `preview.signal` aborts. */
export async function previewProject(
  preview: Preview,
  caller: Caller,
  settings: Settings,
  log: Logger,
): Promise<void> {
  const { name, signal } = preview;
  const { record, current } = await loadSnapshot(caller, name, settings, log);
  const sandboxRunner = new SandboxRunner(settings);
  const runtime = sandboxRunner.runtimes[record.runtime];
  const startCommand = runtime.getStartCommand(current);
  if (startCommand === undefined)
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `The project ${name} has no start command.`,
      suggestion: 'Add a server that listens on PORT: a "start" script in package.json, or app/__main__.py.',
    });
  await sandboxRunner.withWorkspace(runtime, current, { signal }, (workspace) =>
    serveWorkspace(workspace, startCommand, preview, settings.sandbox),
  );
}

async function loadSnapshot(
  caller: Caller,
  name: string,
  settings: Settings,
  log: Logger,
): Promise<Snapshot> {
  const store = new Store('poc-runner', settings, log);
  try {
    return await (await new Projects(settings, store).open(caller, name)).takeSnapshot();
  } finally {
    await store.close();
  }
}
