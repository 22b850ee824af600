import type { HealthCheck } from '@groundwork/contracts';
import { formatDidYouMean } from '@groundwork/text';
import type { UpstreamSet } from '@groundwork/upstreams/core';
import type { Plugins } from './plugins';

/** A built-in upstream, which is in no MCP config file. */
const AZURE = 'azure';

/**
 * The policies that name no server or plugin. config.yaml serves all of a user's projects, so such a policy may be
 * intentional. It is a warning only if a typo would fail open, or if the name is close to a server's.
 */
export function findUnusedPolicies(upstreams: UpstreamSet, plugins: Plugins): HealthCheck[] {
  const servers = [...upstreams.all.map(({ server }) => server.name), ...plugins.services];
  const knownNames = [...servers, ...upstreams.problems.map(({ name }) => name), AZURE];
  return Object.entries(upstreams.policies)
    .filter(([name]) => !knownNames.includes(name))
    .map(([name, { deny }]) => {
      const caseVariant = knownNames.find((knownName) => knownName.toLowerCase() === name.toLowerCase());
      const suggestion = caseVariant ? '' : formatDidYouMean(name, servers);
      const failsOpen = !caseVariant && deny.length > 0 && servers.length > 0;
      const effect = caseVariant
        ? `only its "deny" applies to ${caseVariant}`
        : `it ${failsOpen ? 'denies' : 'does'} nothing here`;
      return {
        name: `upstreams.${name}`,
        status: failsOpen || suggestion ? 'warning' : 'ok',
        detail: `This policy in config.yaml names no server, so ${effect}.${suggestion}`,
        ...(servers.length > 0 && {
          suggestion: `Unless it is for another project, give it one of these names: ${servers.join(', ')}.`,
        }),
      };
    });
}
