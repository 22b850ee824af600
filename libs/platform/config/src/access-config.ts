import { OneOrMany } from '@groundwork/contracts';
import * as z from 'zod';

export const AccessRule = z
  .strictObject({
    everyone: z.boolean().default(false).describe('Apply to every caller who has signed in.'),
    roles: OneOrMany.default([]).describe('Apply to callers with one of these roles.'),
    groups: OneOrMany.default([]).describe('Apply to callers in one of these groups.'),
    scopes: OneOrMany.default([]).describe('Apply to callers whose token has one of these scopes.'),
    tools: OneOrMany.default([]).describe(
      "The tools that these callers may use. `*` matches any text. Start a pattern with a server's prefix to grant its tools.",
    ),
    projects: OneOrMany.optional().describe(
      'The repositories that those tools may read, from `research.projects`: only `default` if omitted.',
    ),
  })
  .refine(({ everyone, roles, groups, scopes }) => everyone || [...roles, ...groups, ...scopes].length > 0, {
    error: 'The rule applies to nobody: give it roles, groups or scopes, or "everyone: true"',
  });
export type AccessRule = z.infer<typeof AccessRule>;

export const AccessConfig = z.strictObject({
  rules: z
    .array(AccessRule)
    .default([])
    .describe('What signed-in callers may use in addition to the tools that are granted by default.'),
  callsPerSecond: z
    .number()
    .min(1)
    .default(100)
    .describe('The maximum call rate of one signed-in caller at one gateway replica.'),
  callsAtOnce: z
    .int()
    .positive()
    .default(100)
    .describe('The maximum number of concurrent calls of one signed-in caller at one gateway replica.'),
});

export const AuditConfig = z.strictObject({
  enabled: z.boolean().default(true).describe('Record calls in the audit log.'),
  days: z.int().min(1).max(36_500).default(90).describe('The retention period of an event.'),
  bytes: z
    .int()
    .min(10_000)
    .default(1_000_000_000)
    .describe('The maximum size of the audit log, above which the oldest events are deleted.'),
});
