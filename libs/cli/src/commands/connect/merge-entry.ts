import { isDeepStrictEqual } from 'node:util';
import type { Table } from '@groundwork/upstreams/config';
import * as z from 'zod';
import type { StdioEntry } from './stdio-entry';

const GroundworkEntry = z.looseObject({
  args: z.array(z.string()).refine((args) => args.includes('serve') && args.includes('--stdio')),
  env: z.record(z.string(), z.unknown()).default({}),
});

export interface MergedEntry {
  readonly entry: Table;
  /** Describes what the merge would overwrite. Overwriting requires `--replace`. */
  readonly conflict?: string;
  /** The keys that the user added to the entry. */
  readonly preservedKeys: readonly string[];
}

/** Updates `existing` with `newEntry`, and preserves the user's additions, such as a timeout or an API key. */
export function mergeEntry(
  existing: unknown,
  newEntry: StdioEntry,
  forwardedNames: readonly string[],
): MergedEntry {
  if (existing === undefined) return { entry: newEntry, preservedKeys: [] };
  const parsed = GroundworkEntry.safeParse(existing);
  if (!parsed.success)
    return { entry: newEntry, preservedKeys: [], conflict: 'does not start Groundwork on stdio' };

  const { type, command, args, env, ...fields } = parsed.data;
  const variables = Object.entries(env).filter(([name]) => !forwardedNames.includes(name));
  const mergedEnv = { ...Object.fromEntries(variables), ...newEntry.env };
  return {
    entry: {
      ...(type === 'stdio' && { type }),
      ...newEntry,
      ...(Object.keys(mergedEnv).length > 0 && { env: mergedEnv }),
      ...fields,
    },
    conflict: findConflict(args, env, newEntry, forwardedNames),
    preservedKeys: [...Object.keys(fields), ...variables.map(([name]) => `env.${name}`)],
  };
}

/** Returns undefined if `entry` does not start Groundwork on stdio. */
export function parseGroundworkEntry(entry: unknown): { readonly project: string | undefined } | undefined {
  const args = GroundworkEntry.safeParse(entry).data?.args;
  return args && { project: getProjectArgument(args) };
}

function findConflict(
  args: readonly string[],
  env: Table,
  newEntry: StdioEntry,
  forwardedNames: readonly string[],
): string | undefined {
  const project = getProjectArgument(args);
  if (project !== undefined && project !== getProjectArgument(newEntry.args))
    return `belongs to the project ${project}`;
  // The arguments before `serve` hold only the installation path, so a change there is not a conflict.
  if (!isDeepStrictEqual(getServeArguments(args), getServeArguments(newEntry.args)))
    return 'starts Groundwork with other arguments';
  const changedVariable = forwardedNames.find((name) => name in env && env[name] !== newEntry.env?.[name]);
  return changedVariable && `sets ${changedVariable} differently from this command`;
}

function getProjectArgument(args: readonly string[]): string | undefined {
  return args.find((_argument, index) => args[index - 1] === '--project');
}

function getServeArguments(args: readonly string[]): readonly string[] {
  return args.slice(args.indexOf('serve'));
}
