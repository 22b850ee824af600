import type { UpstreamPolicy } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { matchesPattern } from '@groundwork/text';
import type { Tool } from '@modelcontextprotocol/client';
import type { ServerDefinition } from './server-definition';

export type PolicyDecision = 'exposed' | 'not read-only' | 'denied' | 'turned off';

/** Fails closed: a tool without `readOnlyHint` is treated as a write. */
export function evaluateToolPolicy(
  { name, annotations }: Tool,
  server: Pick<ServerDefinition, 'disabledTools' | 'enabledTools'>,
  policy: UpstreamPolicy,
): PolicyDecision {
  if (policy.deny.some((pattern) => matchesPattern(pattern.toLowerCase(), name.toLowerCase())))
    return 'denied';
  if (
    server.disabledTools?.some((pattern) => matchesPattern(pattern, name)) ||
    server.enabledTools?.includes(name) === false
  )
    return 'turned off';
  const isReadOnly =
    annotations?.readOnlyHint ?? (policy.trustUnannotated && annotations?.destructiveHint !== true);
  return isReadOnly || policy.allow.some((pattern) => matchesPattern(pattern, name))
    ? 'exposed'
    : 'not read-only';
}

/** Names only `tool`, so that pasting the line does not allow every write tool. */
export function formatAllowSuggestion(server: string, tool: string, configFile = 'config.yaml'): string {
  const line = `upstreams: { ${JSON.stringify(server)}: { allow: [${JSON.stringify(tool)}] } }`;
  return `To allow a tool, put its name in the server's "allow" list in ${configFile}, adding only the keys that it lacks: ${line}`;
}

export function createPolicyError(
  server: string,
  tool: string,
  decision: Exclude<PolicyDecision, 'exposed'>,
  configFile?: string,
): GroundworkError {
  const suggestions = {
    'not read-only': `Only the user who runs Groundwork can change that. ${formatAllowSuggestion(server, tool, configFile)}`,
    denied: `${tool} matches "deny" for ${server} in config.yaml. Use another tool.`,
    'turned off': `The entry of ${server} in the MCP file leaves it out. Use another tool.`,
  };
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `The tool ${tool} of ${server} is hidden, because it is ${decision}.`,
    suggestion: suggestions[decision],
  });
}
