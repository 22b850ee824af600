import { toPrintable, toSuccessEnvelope } from '@groundwork/commands';
import { GroundworkError } from '@groundwork/contracts';
import { resolvePath } from '@groundwork/files';
import { createStopSignal } from '@groundwork/processes';
import { createBackup, listStoredServices, restoreBackup } from '@groundwork/store';
import type { Invocation } from '../invocation';

export interface RestoreFlags {
  readonly overwrite?: boolean;
  readonly keepExisting?: boolean;
}

export async function runBackup(invocation: Invocation, fileArgument: string): Promise<void> {
  const { flags, log, registry, settings, terminal } = invocation;
  const store = describeStore(invocation);
  const file = resolvePath(process.cwd(), fileArgument);
  const { prepareBackup } = await import('@groundwork/catalog');
  const omissions = await prepareBackup(
    await listStoredServices(settings),
    settings,
    log,
    await registry.loadCatalogRegistry(),
  );
  if (!flags.json) for (const omission of omissions) terminal.printNote(toPrintable(omission));
  const items = await createBackup(file, settings, createStopSignal());
  if (flags.json)
    return terminal.printJson(toSuccessEnvelope({ file, items, ...(omissions.length > 0 && { omissions }) }));
  const counts = Object.entries(items).map(([service, count]) => `${count} of ${service}`);
  terminal.print(toPrintable(`Backed up ${store} to ${file}. Items: ${counts.join(', ') || 'none'}.`));
  terminal.printNote("It holds everyone's records, so keep it private. Sign-ins are left out.");
}

export async function runRestore(
  invocation: Invocation,
  fileArgument: string,
  { overwrite, keepExisting }: RestoreFlags,
): Promise<void> {
  const { flags, settings, terminal } = invocation;
  const store = describeStore(invocation);
  const conflictPolicy = keepExisting ? 'keep' : 'refuse';
  const data = await restoreBackup(
    resolvePath(process.cwd(), fileArgument),
    settings,
    overwrite ? 'overwrite' : conflictPolicy,
  );
  if (flags.json) return terminal.printJson(toSuccessEnvelope(data));
  const { repairedStores = [], ...outcomes } = data;
  const counts = Object.entries(outcomes).map(([outcome, count]) => `${count} ${outcome}`);
  terminal.print(toPrintable(`Restored to ${store}: ${counts.join(', ')}.`));
  for (const { file, movedTo, lostItems } of repairedStores) {
    terminal.print(
      toPrintable(`${file} was corrupt. Its healthy items were kept, and it was moved to ${movedTo}.`),
    );
    if (lostItems.length > 0)
      terminal.print(toPrintable(`Corrupt, and not in the backup: ${lostItems.join(', ')}.`));
  }
}

function describeStore({ flags, settings }: Invocation): string {
  if (flags.url === undefined)
    return `the store ${settings.natsUrl === undefined ? `in ${settings.home}` : 'on NATS'}`;
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: '--url does not apply to backup and restore, because a gateway does not expose its store.',
    suggestion: "Run the command with that gateway's NATS_URL or GROUNDWORK_HOME.",
  });
}
