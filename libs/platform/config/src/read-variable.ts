import { GroundworkError } from '@groundwork/contracts';
import type * as z from 'zod';

export type Environment = Readonly<Record<string, string | undefined>>;

export function readVariable<T>(name: string, env: Environment, schema: z.ZodType<T>): T | undefined {
  const parsed = schema.optional().safeParse(env[name]?.trim());
  if (parsed.success) return parsed.data;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `${name}: ${parsed.error.issues.map((issue) => issue.message).join('; ')}.`,
    suggestion: `Correct or unset ${name}.`,
  });
}
