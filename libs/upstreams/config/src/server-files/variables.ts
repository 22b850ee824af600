import { homedir } from 'node:os';
import path from 'node:path';
import type { Environment } from '@groundwork/config';
import { getValueAtPath } from '../mcp-files/syntax';
import { createEntryError, formatEntryLocation } from './entry-errors';
import type { ListedServer } from './listed-servers';

const REFERENCE = /\$\{([^${}]+)\}/g;
const ENVIRONMENT = /^(env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;
const EDITOR_ONLY =
  /^((command|config|extensionInstallFolder|workspaceFolder):.*|(file|relativeFile)\w*|selectedText|execPath)$/;

/** Expands an entry's variables by its client's rules, and records which ones it read. */
export class VariableResolver {
  /** The referenced environment variables, set or not. */
  readonly referencedNames = new Set<string>();
  readonly missing = new Set<string>();
  /** Input ids, keyed by the environment variable that supplies them. */
  readonly inputs = new Map<string, string>();
  /** The file's defaults for the referenced inputs. */
  readonly defaults = new Map<string, string>();

  constructor(
    private readonly listed: ListedServer,
    private readonly project: string | undefined,
    private readonly environment: Environment,
  ) {}

  /** The base of relative paths. */
  get baseDirectory(): string {
    return this.listed.folder ?? this.project ?? path.dirname(this.listed.file);
  }

  /** Uses a single pass, so that a value is never expanded recursively. */
  expandVariables(text: string): string {
    if (this.listed.client === 'codex' || this.listed.client === 'claude-desktop') return text;
    return text.replace(REFERENCE, (match, reference: string) => this.resolveReference(reference) ?? match);
  }

  readOptional(name: string): string | undefined {
    this.referencedNames.add(name);
    return Object.hasOwn(this.environment, name) ? this.environment[name] : undefined;
  }

  readRequired(name: string, fallback?: string): string | undefined {
    const value = this.readOptional(name);
    if (fallback !== undefined && !value) return fallback;
    if (value === undefined) this.missing.add(name);
    return value;
  }

  private resolveReference(reference: string): string | undefined {
    if (/^(workspaceFolder|workspaceRoot|cwd|CLAUDE_PROJECT_DIR(:-.*)?)$/.test(reference))
      return this.baseDirectory;
    if (reference === 'workspaceFolderBasename') return path.basename(this.baseDirectory);
    if (reference === 'userHome') return homedir();
    if (reference === 'pathSeparator' || reference === '/') return path.sep;
    if (reference.startsWith('input:')) return this.resolveInput(reference.slice('input:'.length));

    const [, prefix, name, fallback] = ENVIRONMENT.exec(reference) ?? [];
    if (name && prefix) return this.readRequired(name, fallback);
    if (name && this.listed.client === 'claude-code') {
      // A program such as mcp-remote expands this itself, from the entry's `env`.
      const entryValue = getValueAtPath(this.listed.entry, ['env', name]);
      const isExpandedByServer =
        fallback === undefined && typeof entryValue === 'string' && !entryValue.includes(`\${${name}}`);
      return isExpandedByServer ? this.readOptional(name) : this.readRequired(name, fallback);
    }
    // Anything else is left for a shell in the entry, as the editors leave it.
    if (!EDITOR_ONLY.test(reference)) return undefined;
    throw createEntryError(
      `The server's entry in ${formatEntryLocation(this.listed)} uses \${${reference}}, which only the editor can fill in.`,
      'Write the value itself, or ${env:NAME}.',
    );
  }

  /** The prefix keeps an input such as "token" or "path" from picking up a variable meant for something else. */
  private resolveInput(id: string): string | undefined {
    const name = `GROUNDWORK_INPUT_${id.toUpperCase().replace(/[^A-Z\d]/g, '_')}`;
    const { inputDefaults } = this.listed;
    const fallback = Object.hasOwn(inputDefaults, id) ? inputDefaults[id] : undefined;
    this.inputs.set(name, id);
    if (fallback !== undefined) this.defaults.set(id, fallback);
    return this.readRequired(name, fallback);
  }
}
