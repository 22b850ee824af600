import type { ServerDefinition } from '@groundwork/upstreams/core';
import * as z from 'zod';
import { isTable } from '../mcp-files/syntax';
import { createEntryError, formatEntryLocation } from './entry-errors';
import type { ListedServer } from './listed-servers';
import { OAuthFields } from './oauth-fields';
import { findUnknownRestrictions, Restrictions } from './restrictions';

const ScalarString = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);
const StringRecord = z.record(z.string(), ScalarString).default({});

/** The fields of every client, since users copy entries from one to another. Others are ignored, unless they restrict. */
const Entry = z.object({
  type: z.enum(['stdio', 'local', 'http', 'streamable-http', 'streamableHttp', 'sse']).optional(),
  disabled: z.boolean().optional(),
  enabled: z.boolean().optional(),

  command: z.string().trim().min(1).optional(),
  args: z.array(ScalarString).default([]),
  cwd: z.string().optional(),
  env: z.record(z.string(), ScalarString.nullable()).default({}),
  envFile: z.string().optional(),
  env_vars: z
    .array(
      z.union(
        [
          z.string(),
          z.object({ name: z.string(), source: z.literal('local').optional() }).transform(({ name }) => name),
        ],
        'expected a variable name whose source is "local"',
      ),
    )
    .default([]),

  url: z.string().trim().min(1).optional(),
  headers: StringRecord,
  http_headers: StringRecord,
  env_http_headers: StringRecord,
  bearer_token_env_var: z.string().optional(),

  timeout: z.number().optional(),
  tool_timeout_sec: z.number().positive().optional(),

  ...OAuthFields.shape,
  ...Restrictions.shape,
});
export type Entry = z.infer<typeof Entry>;
const EnabledFlags = Entry.pick({ disabled: true, enabled: true });

export function parseEntry(listed: ListedServer): Entry {
  const entry = omitNulls(listed.entry);
  const parsed = Entry.safeParse(entry);
  const issues = [
    ...(parsed.error?.issues ?? []),
    ...findUnknownRestrictions(entry, Object.keys(Entry.shape)).map((field) => ({
      path: [field],
      message: 'the gateway cannot enforce this restriction',
    })),
  ];
  if (parsed.success && issues.length === 0) return parsed.data;
  const causes = issues.map(({ path, message }) =>
    [path.join('.'), message.replace(/^Invalid \w+: /, '')].filter(Boolean).join(': '),
  );
  const location = formatEntryLocation(listed, ...(issues[0]?.path.map(String) ?? []));
  throw createEntryError(
    `The server's entry in ${location} cannot be used: ${causes.join('; ')}.`,
    listed.getLine
      ? 'Correct the entry, or leave the server with its client.'
      : `Return the entry to its client with "groundwork connect ${listed.client} --move-back".`,
  );
}

/** Parses only the two flags, since a disabled entry need not be valid. */
export function isDisabled({ entry, turnedOff }: ListedServer): boolean {
  const { disabled, enabled } = EnabledFlags.safeParse(omitNulls(entry)).data ?? {};
  return turnedOff === true || disabled === true || enabled === false;
}

/** Returns the command or URL of a valid entry, without expanding variables. */
export function getRawTransportConfig({ entry }: ListedServer): ServerDefinition['transport'] | undefined {
  const { command, args = [], url = '' } = Entry.safeParse(omitNulls(entry)).data ?? {};
  if (command !== undefined) return { type: 'stdio', command, args, env: {} };
  return URL.canParse(url) ? { type: 'http', url, headers: {} } : undefined;
}

/** Programs that write these files often put `null` for a field that is not set. */
function omitNulls(entry: unknown): unknown {
  return isTable(entry)
    ? Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== null))
    : entry;
}
