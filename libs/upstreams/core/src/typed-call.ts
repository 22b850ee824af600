import type { CallRequest } from '@groundwork/calls';
import { type ErrorPayload, GroundworkError } from '@groundwork/contracts';
import { roundNumbers, tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import type { ToolCall } from './upstream';
import type { UpstreamHandle } from './upstream-client';

const ToolResult = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().default(false),
});

interface TypedToolCall<Schema extends z.ZodType> extends ToolCall {
  /** The result's schema. It is tried on the structured content, then on the text, then on the text parsed as JSON. */
  readonly reply: Schema;
  /** Maps the server's known error texts to error codes. Any other error is UPSTREAM_FAILED. */
  readonly recognizeError?: (text: string) => ErrorPayload | undefined;
}

/** Calls a tool and parses its result with `reply`. Throws a GroundworkError for an error or a schema mismatch. */
export async function callToolWithSchema<Schema extends z.ZodType>(
  upstream: UpstreamHandle,
  { reply, recognizeError, ...call }: TypedToolCall<Schema>,
  request: CallRequest,
): Promise<z.output<Schema>> {
  const createErrorPayload = (message: string, suggestion: string): ErrorPayload => ({
    code: 'UPSTREAM_FAILED',
    message: `${upstream.name}: ${message.slice(0, 2000)}`,
    suggestion,
  });
  const result = ToolResult.safeParse(roundNumbers(await upstream.callTool(call, request)));
  if (result.success) {
    const { content, structuredContent, isError } = result.data;
    const text = content.flatMap((block) => (block.type === 'text' ? (block.text ?? []) : [])).join('\n');
    if (isError) {
      throw new GroundworkError(
        recognizeError?.(text) ??
          createErrorPayload(text, 'The server returned this error. Correct what it names, or try again.'),
      );
    }
    for (const candidate of [structuredContent, text, tryParseJson(text)]) {
      const parsed = candidate === undefined ? undefined : reply.safeParse(candidate);
      if (parsed?.success) return parsed.data;
    }
    const unflaggedError = recognizeError?.(text);
    if (unflaggedError) throw new GroundworkError(unflaggedError);
  }
  throw new GroundworkError(
    createErrorPayload(
      `The reply to ${call.name} is not in the expected form.`,
      'Check that the server is a supported version.',
    ),
  );
}
