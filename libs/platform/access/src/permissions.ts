import type { Caller } from '@groundwork/calls';
import type { AccessRule, ConfigScope, Settings } from '@groundwork/config';
import { type ErrorPayload, GroundworkError, type Permission } from '@groundwork/contracts';
import { matchesPattern } from '@groundwork/text';
import { grantsTool, isBuiltIn } from './tool-patterns';

/** The name that access rules use for the default project. */
export const DEFAULT_PROJECT = 'default';

/** What one caller may do. */
export interface Permissions {
  allows(permission: Permission): boolean;
  /** Throws FORBIDDEN. */
  require(permission: Permission): void;
  /** Whether a rule shares another user's record `name`, getPermissionsUnder the `ruleKey` that a service adds to rules. */
  shares(ruleKey: string, name: string): boolean;
}

/** The operator started the process or holds its token, and can already read everything that the process reads. */
const OPERATOR: Permissions = { allows: () => true, require: () => undefined, shares: () => true };

/** Whether access rules and rate limits apply to the caller. They apply to everyone except the operator. */
export function isSubjectToAccessRules({ local, signedIn }: Caller): boolean {
  return signedIn !== undefined && !local;
}

/** Whether the caller may do everything. */
export function isOperator(caller: Caller): boolean {
  return !isSubjectToAccessRules(caller) && !caller.refusal;
}

const permissionsCache = new WeakMap<Caller, RulePermissions>();

export function getPermissions(
  caller: Caller,
  settings: Pick<Settings, 'access'> & ConfigScope,
): Permissions {
  const { rules } = settings.access;
  if (caller.refusal) return createRejectingPermissions(caller.refusal);
  if (!isSubjectToAccessRules(caller)) return OPERATOR;
  const cached = permissionsCache.get(caller);
  if (cached?.rules === rules) return cached;
  const permissions = new RulePermissions(caller, rules, settings);
  permissionsCache.set(caller, permissions);
  return permissions;
}

function createRejectingPermissions(rejection: ErrorPayload): Permissions {
  return {
    allows: () => false,
    require() {
      throw new GroundworkError(rejection);
    },
    shares: () => false,
  };
}

class RulePermissions implements Permissions {
  private readonly applicableRules: readonly AccessRule[];
  private readonly defaultTools: readonly string[];
  private readonly tools: readonly string[];

  constructor(
    private readonly caller: Caller,
    readonly rules: readonly AccessRule[],
    private readonly scope: ConfigScope,
  ) {
    this.defaultTools = scope.services.flatMap(({ tools }) =>
      tools.filter((tool) => tool.grantedByDefault).map(({ name }) => name),
    );
    this.applicableRules = rules.filter((rule) => appliesTo(rule, caller));
    this.tools = this.applicableRules.flatMap((rule) => rule.tools);
  }

  allows(permission: Permission): boolean {
    const { tool, project } = permission;
    const isGrantedByDefault = this.defaultTools.includes(tool) && isBuiltIn(permission, this.scope);
    if (!isGrantedByDefault && !this.tools.some((pattern) => grantsTool(pattern, permission, this.scope)))
      return false;
    return (
      project === undefined ||
      this.applicableRules.some((rule) => matchesAny(getGrantedProjects(tool, rule), project))
    );
  }

  require(permission: Permission): void {
    if (this.allows(permission)) return;
    const tool = permission.tool.slice(0, 128);
    const project = this.allows({ tool }) ? permission.project?.slice(0, 128) : undefined;
    const subject = project === undefined ? tool : `${tool} on the project "${project}"`;
    throw createForbiddenError(subject, this.caller, this.rules);
  }

  shares(ruleKey: string, name: string): boolean {
    return this.applicableRules.some((rule) => matchesAny(getSharedPatterns(rule, ruleKey), name));
  }
}

export function createForbiddenError(
  subject: string,
  { signedIn }: Caller,
  rules: readonly AccessRule[],
): GroundworkError {
  const groupsMatter = signedIn?.groupsLeftOut && rules.some(({ groups }) => groups.length > 0);
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: [
      `No access rule lets you use ${subject}.`,
      ...(groupsMatter ? ['Entra left your groups out of the token, because you are in too many.'] : []),
    ].join(' '),
    suggestion: groupsMatter
      ? "Ask the gateway's operator to use app roles, or to have Entra send only the groups assigned to the application."
      : "Ask the gateway's operator for a rule getPermissionsUnder access.rules in config.yaml.",
  });
}

function appliesTo(rule: AccessRule, { signedIn }: Caller): boolean {
  return (
    rule.everyone ||
    (['roles', 'groups', 'scopes'] as const).some((kind) =>
      rule[kind].some((name) => signedIn?.[kind].includes(name)),
    )
  );
}

/** A rule's `projects` apply to its own `tools`. A rule with no tools adds its projects to all of the caller's tools. */
function getGrantedProjects(tool: string, { tools, projects }: AccessRule): readonly string[] {
  if (tools.length === 0) return projects ?? [];
  return matchesAny(tools, tool) ? (projects ?? [DEFAULT_PROJECT]) : [];
}

function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => matchesPattern(pattern, name));
}

function getSharedPatterns(rule: Readonly<Record<string, unknown>>, ruleKey: string): readonly string[] {
  return (rule[ruleKey] as string[] | undefined) ?? [];
}
