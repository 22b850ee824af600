import { homedir } from 'node:os';
import { EXIT_CODES, formatCommandLine, toPrintable, toSuccessEnvelope } from '@groundwork/commands';
import { requireProject } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { resolvePackagePath, resolvePath } from '@groundwork/files';
import {
  type ClientName,
  formatServer,
  getDefaultScope,
  locateServerFile,
  readServers,
  saveServer,
  type Scope,
  type ServerFile,
} from '@groundwork/upstreams/config';
import type { Invocation } from '../../invocation';
import { renderHealth } from '../../render/health';
import { type MergedEntry, mergeEntry } from './merge-entry';
import { getOtherProjectWarnings, moveServersBack } from './move-back';
import { type MoveReport, moveServers } from './move-servers';
import { getClientEnv } from './passed-variables';
import { printMovedBack, printMoves, printRemoval } from './print-moves';
import { removeEntry } from './remove-entry';
import {
  createStdioEntry,
  type ForwardedVariables,
  getForwardedVariables,
  hasCredentials,
  type StdioEntry,
} from './stdio-entry';
import { verifyEntry } from './verify-entry';

export interface ConnectFlags {
  readonly name: string;
  readonly print?: boolean;
  readonly scope?: Scope;
  readonly file?: string;
  readonly replace?: boolean;
  /** If undefined, the user is prompted when a terminal is attached. */
  readonly move?: boolean;
  readonly moveBack?: boolean;
  readonly remove?: boolean;
}

const NEXT_STEPS: Record<ClientName, string> = {
  'claude-code': 'Start Claude Code in the project; /mcp lists its servers.',
  'claude-desktop': 'Quit Claude Desktop and open it again.',
  vscode: 'In VS Code, run "MCP: List Servers" and start it.',
  cursor: "Turn it on in Cursor's MCP settings.",
  codex: 'Start Codex again; /mcp lists its servers.',
};

export async function runConnect(
  invocation: Invocation,
  client: ClientName,
  flags: ConnectFlags,
): Promise<void> {
  const { settings, terminal } = invocation;
  const { env, platform } = process;
  const { name, scope = getDefaultScope(client) } = flags;
  const printJson = (data: object): void => terminal.printJson(toSuccessEnvelope(data));
  if (invocation.flags.url !== undefined) throw createUrlUnsupportedError();

  const project = requireProject(settings);
  const forwarded = await getForwardedVariables(invocation);
  const entry = createStdioEntry(client, project, forwarded, env);
  const defaultFile = locateServerFile(client, scope, project, { platform, env, home: homedir() });
  const { path, ...layout } =
    flags.file === undefined
      ? defaultFile
      : { ...defaultFile, path: resolvePath(process.cwd(), flags.file), confinedTo: undefined };
  const warnings = hasCredentials(env.NATS_URL)
    ? ['NATS_URL holds a credential, so the entry leaves it out. Set natsUrl in config.yaml instead.']
    : [];

  if (flags.print) {
    if (invocation.flags.json) return printJson({ client, file: path, name, entry, warnings });
    for (const warning of warnings) terminal.printNote(warning);
    return terminal.print(toPrintable(formatServer(layout, name, entry)));
  }
  if (path === undefined) throw createNoFileError(client, scope);

  const file = { ...layout, path };
  const location = { client, file, name, project };
  if (flags.remove) {
    const removal = removeEntry(settings, location);
    if (removal.left.length > 0) process.exitCode = EXIT_CODES.failed;
    return invocation.flags.json
      ? printJson({ client, file: path, name, ...removal })
      : printRemoval(removal, location, terminal);
  }
  if (flags.moveBack) {
    const moveBackResult = moveServersBack(settings, file);
    if (moveBackResult.left.length > 0) process.exitCode = EXIT_CODES.failed;
    return invocation.flags.json
      ? printJson({ client, file: path, ...moveBackResult })
      : printMovedBack(moveBackResult, file, terminal);
  }

  const { preservedKeys: kept } = mergeWithSavedEntry(file, entry, forwarded, flags);
  // The user's additions are not used for verification: in a checkout, a variable such as NODE_OPTIONS could run
  // untrusted code.
  if (kept.length > 0) warnings.push(`These were kept in the entry, and not tried: ${kept.join(', ')}.`);
  if (settings.context7)
    warnings.push(
      "Context7's variables are not copied into the entry. Set them where the client starts, or in the entry.",
    );
  warnings.push(...getOtherProjectWarnings(settings, file));
  if (file.confinedTo)
    warnings.push('The entry holds paths of this machine, so keep it out of version control.');
  const { tools, health } = await verifyEntry(entry, getClientEnv(client, file, settings));
  // Merges again, because a running client may have modified the file during verification.
  const changed = saveServer(file, name, mergeWithSavedEntry(file, entry, forwarded, flags).entry);

  const moveClientServers = (): Promise<MoveReport> => moveServers(invocation, location, flags.move);
  if (invocation.flags.json)
    return printJson({
      client,
      file: path,
      name,
      entry,
      changed,
      tools,
      health,
      warnings,
      ...(await moveClientServers()),
    });
  terminal.print(toPrintable(changed ? `Saved "${name}" in ${path}` : `"${name}" is up to date in ${path}`));
  terminal.print(`The entry starts, offers ${tools} tools, and answered a call.`);
  const checks = health.checks.filter(({ status }) => status !== 'ok');
  renderHealth(toPrintable({ ...health, checks }), terminal);
  for (const warning of warnings) terminal.printNote(warning);
  const command = formatCommandLine(settings, 'connect', client, ...formatLocationFlags(flags));
  printMoves(await moveClientServers(), file, command, terminal);
  terminal.print(`\n${NEXT_STEPS[client]}`);
}

function formatLocationFlags({ scope, file, name }: ConnectFlags): string[] {
  return [
    ...(scope ? ['--scope', scope] : []),
    ...(file ? ['--file', file] : []),
    ...(name === 'groundwork' ? [] : ['--name', name]),
  ];
}

function mergeWithSavedEntry(
  file: ServerFile,
  entry: StdioEntry,
  forwarded: ForwardedVariables,
  { name, replace }: ConnectFlags,
): MergedEntry {
  const merged = mergeEntry(readServers(file).get(name), entry, Object.keys(forwarded));
  if (merged.conflict === undefined || replace) return merged;
  throw new GroundworkError({
    code: 'ALREADY_EXISTS',
    message: `The entry "${name}" in ${file.path} ${merged.conflict}.`,
    suggestion: 'Add --name <name> to put a second entry beside it, or --replace to replace it.',
  });
}

function createNoFileError(client: ClientName, scope: Scope): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    ...(scope === 'project'
      ? { message: `${client} reads no file in a project.`, suggestion: 'Leave out --scope.' }
      : {
          message: `${client} runs on Windows, and keeps its file outside WSL.`,
          suggestion:
            'Find the file under Settings > Developer > Edit Config, and name it with --file /mnt/c/…, or use --print.',
        }),
  });
}

function createUrlUnsupportedError(): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: 'connect writes an entry that starts Groundwork on this machine, so it takes no --url.',
    suggestion: `To connect a client over HTTP, see ${resolvePackagePath('docs', 'clients.md')}.`,
  });
}
