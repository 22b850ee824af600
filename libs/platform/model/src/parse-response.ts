import { tryParseJson } from '@groundwork/json';
import { formatZodIssue } from '@groundwork/text';
import type * as z from 'zod';

const MAX_ERROR_LENGTH = 1000;

/**
 * Extracts the JSON from `text`. Despite instructions, models put it in a code fence, in prose or after their
 * reasoning.
 */
export function parseResponse<Result>(
  text: string,
  schema: z.ZodType<Result>,
): { value: Result } | { problem: string } {
  const body = text.replace(/^\s*<think>[^]*?<\/think>/, '');
  const fenced = /^```\w*\r?\n(\{[^]*\})\s*^```/m.exec(body)?.[1] ?? '';
  const json =
    tryParseJson(body) ??
    tryParseJson(fenced) ??
    tryParseJson(body.slice(body.indexOf('{'), body.lastIndexOf('}') + 1));
  if (json === undefined) return { problem: 'The response is not valid JSON.' };
  const parsed = schema.safeParse(json, { error: formatZodIssue });
  if (parsed.success) return { value: parsed.data };
  const messages = parsed.error.issues.map(
    ({ path, message }) => `${path.length > 0 ? `At "${path.join('.')}"` : 'At the root'}: ${message}`,
  );
  return { problem: messages.join('\n').slice(0, MAX_ERROR_LENGTH) };
}
