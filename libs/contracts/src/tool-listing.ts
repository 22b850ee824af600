import * as z from 'zod';
import type { Tool } from './define-tool';
import { createEnvelopeSchema } from './envelope';
import { ErrorCode } from './errors';

/** A tool as `tools/list` returns it. */
interface ToolListing {
  name: string;
  title: string;
  description: string;
  inputSchema: { type: 'object' };
  outputSchema: { type: 'object' };
  annotations: Record<`${'readOnly' | 'destructive' | 'idempotent' | 'openWorld'}Hint`, boolean>;
}

export function toListing({
  name,
  description,
  effect,
  openWorld = false,
  input,
  output,
}: Tool): ToolListing {
  const words = name.replaceAll('_', ' ');
  return {
    name,
    title: words.charAt(0).toUpperCase() + words.slice(1),
    description,
    inputSchema: toJsonSchema(input.strict(), 'input'),
    outputSchema: toJsonSchema(createEnvelopeSchema(output), 'output'),
    annotations: {
      readOnlyHint: effect === 'read',
      destructiveHint: effect === 'destructive',
      idempotentHint: effect === 'read',
      openWorldHint: openWorld,
    },
  };
}

function toJsonSchema(schema: z.ZodObject, io: 'input' | 'output'): { type: 'object' } {
  // 2020-12 is MCP's default dialect, and some clients' validators fail on a schema that names it.
  const { $schema, ...described } = z.toJSONSchema(schema, {
    io,
    override({ jsonSchema, zodSchema }) {
      // These would be repeated in every output schema, and make a client reject a field or a code that is added later.
      if (io === 'output' && jsonSchema.additionalProperties === false)
        delete jsonSchema.additionalProperties;
      if (zodSchema === ErrorCode) delete jsonSchema.enum;
      // These use a model's context and add no information. A call is still checked against the whole contract.
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      if (isEmpty(jsonSchema.default)) delete jsonSchema.default;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { ...described, type: 'object' };
}

function isEmpty(value: unknown): boolean {
  return value === '' || (Array.isArray(value) && value.length === 0);
}
