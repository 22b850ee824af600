import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Settings } from '@groundwork/config';
import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import * as z from 'zod';
import type { ClientName } from '../mcp-files/client-names';
import { readContent } from '../mcp-files/server-file';
import { getValueAtPath, isTable, type KeyPath } from '../mcp-files/syntax';
import { createEntryError, requireRegularFile, toEntryCheck } from './entry-errors';
import { listMovedServers } from './moved-servers';
import { getMovedServersFile, listSources, type Source } from './sources';

/** A raw entry of an MCP file, before validation and variable expansion. */
export interface ListedServer {
  readonly name: string;
  readonly entry: unknown;
  /** The client whose format it uses. */
  readonly client: ClientName;
  readonly file: string;
  /** Returns the line number of `field`, or of the entry. Unset for an entry that was moved out of its file. */
  readonly getLine?: (field: KeyPath) => number;
  /** Set when it comes from this checkout, and so needs trust. */
  readonly checkout?: string;
  /** The workspace that the file belongs to, which is where its servers run. */
  readonly folder?: string;
  /** The defaults of the file's `inputs`, keyed by id. */
  readonly inputDefaults: Readonly<Record<string, string>>;
  /** Claude Code and Gemini CLI store this outside the entry. */
  readonly turnedOff?: boolean;
}

class EmptyFileError extends GroundworkError {}

const Inputs = z
  .array(z.object({ id: z.string(), default: z.string() }).optional().catch(undefined))
  .catch([]);
const Names = z.array(z.string()).catch([]);

/** Lists all configured entries, and one problem for each invalid file, named by its path. */
export function listServers(settings: Settings): { listed: ListedServer[]; problems: HealthCheck[] } {
  const problems: HealthCheck[] = [];
  const tryRead = (file: string, read: () => ListedServer[]): ListedServer[] => {
    try {
      return read();
    } catch (error) {
      problems.push(toEntryCheck(file, error, error instanceof EmptyFileError ? 'warning' : 'failed'));
      return [];
    }
  };
  const fileServers = listSources(settings)
    .filter((source) => source.checkout === undefined || existsSync(source.path))
    .flatMap((source) => tryRead(source.path, () => listSourceServers(source, settings)));
  // An entry that is back in its file, as after a crash or a `git checkout`, is the newer of the two.
  const movedServers = tryRead(getMovedServersFile(settings), () =>
    listMovedServers(settings).filter(
      ({ project, file, name }) =>
        project === settings.project &&
        !fileServers.some((server) => server.file === file && server.name === name),
    ),
  );
  return { listed: [...fileServers, ...movedServers], problems };
}

/** Reads the table at `keys`, or else every table in which some client keeps servers. */
export function listSourceServers(
  source: Source,
  { project, limits }: Settings,
  keys?: KeyPath,
): ListedServer[] {
  const { path: file, checkout } = source;
  requireRegularFile(file, limits);
  const syntax = source.client === 'codex' || /\.toml$/i.test(file) ? 'toml' : 'jsonc';
  const { content, getLine } = readContent({ path: file, syntax, keys: [], confinedTo: checkout });
  const projectSection = ['projects', project ?? ''];
  const tables = (
    keys
      ? [keys]
      : [['servers'], ['mcp', 'servers'], [...projectSection, 'mcpServers'], ['mcpServers'], ['mcp_servers']]
  ).filter((keyPath) => getValueAtPath(content, keyPath) !== undefined);
  if (tables.length === 0 && source.client === undefined) {
    const suggestion = 'List them under "mcpServers", "servers" or, in TOML, "mcp_servers".';
    throw Object.keys(content ?? {}).length > 0
      ? createEntryError(`${file} lists no servers.`, suggestion)
      : new EmptyFileError({
          code: 'NOT_CONFIGURED',
          message: `${file} is empty, so it lists no servers.`,
          suggestion,
        });
  }

  const excludedNames = [
    [...projectSection, 'disabledMcpServers'],
    ['mcp', 'excluded'],
    ['excludeMCPServers'],
  ].flatMap((setting) => Names.parse(getValueAtPath(content, setting)));
  const allowedNames = Names.parse(
    getValueAtPath(content, ['mcp', 'allowed']) ?? getValueAtPath(content, ['allowMCPServers']),
  );
  const directory = checkout ?? detectWorkspace(file);
  return tables.flatMap((keyPath) => {
    const table = getValueAtPath(content, keyPath);
    if (!isTable(table))
      throw createEntryError(
        `${file}:${getLine(keyPath)}: ${keyPath.join('.')} must hold names and their entries.`,
        'Correct the file.',
      );
    const client = source.client ?? detectClient(file, keyPath);
    const inputs = Inputs.parse(getValueAtPath(content, [...keyPath.slice(0, -1), 'inputs']));
    const inputDefaults = Object.fromEntries(
      inputs.flatMap((input) => (input ? [[input.id, input.default]] : [])),
    );
    return Object.entries(table).map(([name, entry]) => ({
      name,
      entry,
      client,
      file,
      getLine: (field: KeyPath) => getLine([...keyPath, name, ...field]),
      checkout,
      folder: directory,
      inputDefaults,
      turnedOff: excludedNames.includes(name) || (allowedNames.length > 0 && !allowedNames.includes(name)),
    }));
  });
}

function detectClient(file: string, keyPath: KeyPath): ClientName {
  if (keyPath.at(-1) === 'servers') return 'vscode';
  if (keyPath.at(-1) === 'mcp_servers') return 'codex';
  if (path.basename(file) === 'claude_desktop_config.json') return 'claude-desktop';
  return path.basename(path.dirname(file)) === '.cursor' ? 'cursor' : 'claude-code';
}

function detectWorkspace(file: string): string | undefined {
  const directory = /^(.+)\/(\.(vscode|cursor|codex)\/[^/]+|\.mcp\.json)$/.exec(file)?.[1];
  return directory === homedir() ? undefined : directory;
}
