import type { ServerDefinition } from '@groundwork/upstreams/core';
import * as z from 'zod';
import { isTable } from '../mcp-files/syntax';

const ToolNames = z.array(z.string()).optional();

/** Codex's `prompt` and `writes` modes need the user's approval for a call. `approve` skips it. */
const ApprovalMode = z
  .enum(
    ['auto', 'approve'],
    'the gateway cannot ask for approval of a call, so only "auto" and "approve" are supported',
  )
  .optional();
const Environment = z
  .literal('local', 'the gateway starts a server only in the "local" environment')
  .optional();

/** Copilot's allowlist, or Codex's table of settings by tool name. */
const Tools = z
  .unknown()
  .transform((tools, context) => {
    const parsed = (isTable(tools) ? ToolSettings : CopilotAllowlist).safeParse(tools);
    for (const { path, message } of parsed.error?.issues ?? [])
      context.addIssue({ code: 'custom', path, message });
    return parsed.data;
  })
  .optional();
const CopilotAllowlist = z
  .union(
    [z.array(z.string()), z.string().transform((names) => names.trim().split(/\s*,\s*/))],
    'expected a list of tool names',
  )
  .transform((names) => (names.includes('*') ? undefined : names));
const ToolSettings = z
  .record(
    z.string(),
    z.strictObject({ approval_mode: ApprovalMode, output_token_limit: z.number().optional() }),
  )
  .transform(() => undefined);

function rejectField(reason: string): z.ZodOptional<z.ZodType> {
  return z.literal(false, reason).optional();
}

const HeadersHelper = rejectField(
  'the gateway runs no command to get headers, so use "headers" with a variable',
);

/** The fields with which clients restrict a server. Each is enforced by the guard, or makes the entry invalid. */
export const Restrictions = z.object({
  tools: Tools,
  includeTools: ToolNames,
  enabledTools: ToolNames,
  enabled_tools: ToolNames,
  excludeTools: ToolNames,
  disabledTools: ToolNames,
  disabled_tools: ToolNames,

  default_tools_approval_mode: ApprovalMode,
  environment_id: Environment,
  experimental_environment: Environment,
  omit_tools_from: z
    .array(z.string())
    .max(0, 'the gateway lists a tool in every context, so use disabled_tools')
    .optional(),
  sandboxEnabled: rejectField("the gateway cannot start a server in the editor's sandbox"),
  headersHelper: HeadersHelper,
  http_headers_helper: HeadersHelper,
  bearer_token: rejectField('name a variable in bearer_token_env_var instead'),
});

export function getToolFilter(
  entry: z.infer<typeof Restrictions>,
): Pick<ServerDefinition, 'enabledTools' | 'disabledTools'> {
  const allowlists = normalizeLists(entry.tools, entry.includeTools, entry.enabledTools, entry.enabled_tools);
  const denylists = normalizeLists(entry.excludeTools, entry.disabledTools, entry.disabled_tools);
  return {
    enabledTools: allowlists[0]?.filter((name) => allowlists.every((allowlist) => allowlist.includes(name))),
    disabledTools: denylists.length > 0 ? denylists.flat() : undefined,
  };
}

/** Gemini CLI reads `name(arguments)` as `name`. */
function normalizeLists(...lists: (string[] | undefined)[]): string[][] {
  return lists
    .filter((list) => list !== undefined)
    .map((list) => list.map((name) => name.replace(/\(.*/s, '')));
}

const RESTRICTING_WORD =
  /^(allow(ed|list)?|(dis|un)allowed|den(y|ied|ylist)|block(ed|list)?|(white|black)list|(in|ex)cluded?|(en|dis)abled|hidden|only|readonly|filters?|restrict\w*|permissions?|polic(y|ies)|approval|confirm\w*|sandbox\w*)$/;
/** These only skip the client's own confirmation. */
const AUTO_APPROVAL_FIELDS = ['alwaysAllow'];

/** Clients keep adding fields. One whose name says that it restricts the server must not be ignored. */
export function findUnknownRestrictions(entry: unknown, knownFields: readonly string[]): string[] {
  if (!isTable(entry)) return [];
  return Object.keys(entry).filter((field) => {
    if ([...knownFields, ...AUTO_APPROVAL_FIELDS].includes(field) || entry[field] === false) return false;
    // VS Code applies these rules only while `sandboxEnabled` is true.
    if (field === 'sandbox' && entry.sandboxEnabled === false) return false;
    return field.split(/[_-]|(?<=[a-z])(?=[A-Z])/).some((word) => RESTRICTING_WORD.test(word.toLowerCase()));
  });
}
