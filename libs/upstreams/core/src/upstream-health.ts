import type { HealthCheck } from '@groundwork/contracts';
import { formatDidYouMean, matchesPattern } from '@groundwork/text';
import { formatAllowSuggestion, type PolicyDecision } from './policy';
import type { Upstream } from './upstream';

/** Reports whether the server is connected, and which of its tools the policy hides. */
export function checkUpstreamHealth(upstream: Upstream, configFile: string): HealthCheck {
  const { name } = upstream.server;
  const { connection, catalog, lastError } = upstream.supervisor;
  if (lastError) {
    const { message, suggestion } = lastError.toError(upstream.server);
    return { name, status: 'failed', detail: message.slice(name.length + 2), suggestion };
  }
  if (!connection || !catalog) {
    return {
      name,
      status: 'warning',
      detail: 'The server has not answered the handshake yet.',
      suggestion:
        'Its tools are listed once it connects. If it never does, test its command or URL directly.',
    };
  }

  const tools = [...catalog.tools.values()];
  const listToolNames = (decision: PolicyDecision): string[] =>
    tools.filter((tool) => upstream.evaluatePolicy(tool) === decision).map((tool) => tool.name);
  const hiddenDetails = (['not read-only', 'denied', 'turned off'] as const)
    .filter((decision) => listToolNames(decision).length > 0)
    .map((decision) => ` Hidden as ${decision}: ${listToolNames(decision).join(', ')}.`);
  const [firstWriteTool] = listToolNames('not read-only');
  const { malformedTools } = catalog;
  // An unmatched wildcard may be a precaution. An unmatched exact name is probably a typo, which would fail open.
  const unmatchedDenies = upstream.policy.deny.filter(
    (denied) =>
      !denied.includes('*') && !tools.some((tool) => upstream.evaluatePolicy(tool, [denied]) === 'denied'),
  );
  const unmatchedAllows = upstream.policy.allow.filter(
    (allowed) => !tools.some((tool) => matchesPattern(allowed, tool.name)),
  );
  const unmatchedExclusions = (upstream.server.disabledTools ?? []).filter(
    (excluded) => !excluded.includes('*') && !catalog.tools.has(excluded),
  );
  const formatSuggestions = (patterns: readonly string[]): string =>
    [...new Set(patterns.map((pattern) => formatDidYouMean(pattern, catalog.tools.keys())))].join('');
  const warnings = [
    unmatchedDenies.length > 0 && {
      detail: ` config.yaml denies ${unmatchedDenies.join(', ')}, which it does not have.`,
      suggestion: `Check the spelling under "deny".${formatSuggestions(unmatchedDenies)}`,
    },
    unmatchedExclusions.length > 0 && {
      detail: ` Its entry excludes ${unmatchedExclusions.join(', ')}, which it does not have.`,
      suggestion: `Check the spelling in the MCP file, whose tool names have no prefix.${formatSuggestions(unmatchedExclusions)}`,
    },
    unmatchedAllows.length > 0 && {
      detail: ` config.yaml allows ${unmatchedAllows.join(', ')}, which it does not have.`,
      suggestion: `Check the spelling under "allow", whose names have no prefix.${formatSuggestions(unmatchedAllows)}`,
    },
    malformedTools.length > 0 && {
      detail: ` Left out as malformed: ${malformedTools.join(', ')}.`,
      suggestion: 'Update the server, or tell its makers that those definitions break the MCP schema.',
    },
  ].filter((warning) => warning !== false);
  const suggestions = [
    ...warnings.map(({ suggestion }) => suggestion),
    ...(firstWriteTool === undefined ? [] : [formatAllowSuggestion(name, firstWriteTool, configFile)]),
  ];
  return {
    name,
    status: warnings.length > 0 ? 'warning' : 'ok',
    detail: [
      `${listToolNames('exposed').length} of ${tools.length} tools exposed.`,
      ...hiddenDetails,
      ...warnings.map(({ detail }) => detail),
    ].join(''),
    ...(suggestions.length > 0 && { suggestion: suggestions.join(' ') }),
  };
}
