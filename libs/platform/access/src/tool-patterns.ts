import type { ConfigScope } from '@groundwork/config';
import { callTool, listBuiltInTools, type Permission, type Service } from '@groundwork/contracts';
import { matchesPattern } from '@groundwork/text';

const builtInNamesCache = new WeakMap<readonly Service[], string[]>();

function getBuiltInNames({ services }: ConfigScope): string[] {
  return builtInNamesCache.getOrInsertComputed(services, () =>
    [...listBuiltInTools(services), callTool].map(({ name }) => name),
  );
}

/**
 * Whether `permission` is for a built-in tool, as opposed to an upstream's or a plugin's tool, prompt or resources.
 * A service's process lacks the other manifests, but there a permission with no prefix always comes from a contract.
 */
export function isBuiltIn({ tool, prefix }: Permission, scope: ConfigScope): boolean {
  return prefix === undefined && (scope.isServiceProcess === true || getBuiltInNames(scope).includes(tool));
}

/**
 * Whether one of a rule's `tools` patterns grants `permission`. Upstreams and plugins choose their own names, so a
 * pattern written for built-in tools, such as `*_project` or `get_*`, must not extend to them by coincidence.
 */
export function grantsTool(pattern: string, permission: Permission, scope: ConfigScope): boolean {
  if (!matchesPattern(pattern, permission.tool)) return false;
  if (pattern === '*' || isBuiltIn(permission, scope)) return true;
  if (pattern.startsWith('*')) return false;
  return (
    startsWithPrefix(pattern, permission) ||
    !getBuiltInNames(scope).some((name) => matchesPattern(pattern, name))
  );
}

function startsWithPrefix(pattern: string, { tool, prefix }: Permission): boolean {
  return prefix
    ? tool.startsWith(`${prefix}_`) && pattern.startsWith(prefix) && pattern.includes('*')
    : false;
}
