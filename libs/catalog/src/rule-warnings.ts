import { grantsTool } from '@groundwork/access';
import type { Settings } from '@groundwork/config';
import type { HealthCheck, Permission } from '@groundwork/contracts';
import { matchesPattern } from '@groundwork/text';

const MAX_LISTED_NAMES = 5;

/** A warning for each pattern that matches one of `externalPermissions` by name, when its rule does not grant it. */
export function checkRulePatterns(
  settings: Settings,
  externalPermissions: readonly Permission[],
): HealthCheck[] {
  return settings.access.rules.flatMap(({ tools: patterns }, ruleIndex) => {
    const ungranted = externalPermissions.filter(
      (permission) => !patterns.some((pattern) => grantsTool(pattern, permission, settings)),
    );
    return patterns.flatMap((pattern): HealthCheck[] => {
      const names = [...new Set(ungranted.map(({ tool }) => tool))].filter((name) =>
        matchesPattern(pattern, name),
      );
      if (names.length === 0) return [];
      const omittedCount = names.length - MAX_LISTED_NAMES;
      const list =
        names.slice(0, MAX_LISTED_NAMES).join(', ') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
      return [
        {
          name: `access.rules.${ruleIndex}`,
          status: 'warning',
          detail: `The pattern "${pattern}" applies to built-in tools only, so it does not grant ${list}.`,
          suggestion: `To grant those, add their names or "<server>_*" to the rule's "tools". Otherwise replace "${pattern}" with the names of the built-in tools.`,
        },
      ];
    });
  });
}
