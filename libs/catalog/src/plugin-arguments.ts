import type { AnnouncedTool } from '@groundwork/bus';
import { createValidationError } from '@groundwork/calls';
import {
  hasExactNumber,
  mapExactNumbers,
  NumberPlaceholders,
  parseExactJson,
  validateRounded,
} from '@groundwork/json';
import { mapSchemas } from '@groundwork/upstreams/mcp';
import * as z from 'zod';

type Schema = Record<string, unknown>;

/** Returns a function that validates a plugin's arguments and adds their defaults, with every number exact. */
export function createArgumentParser({ name, inputSchema }: AnnouncedTool): (input: unknown) => unknown {
  const placeholders = new NumberPlaceholders();
  let hasExactDefault = false;
  const adapted = mapSchemas(inputSchema, (schema) => {
    if (!hasExactNumber(schema.default)) return allowUnsafeIntegers(schema);
    hasExactDefault = true;
    // zod copies the schema with JSON.parse, and does not validate a default.
    return { ...allowUnsafeIntegers(schema), default: mapExactNumbers(schema.default, placeholders.create) };
  });
  const schema = z.fromJSONSchema(
    mapExactNumbers(adapted, (number) => number.round()) as z.core.JSONSchema.JSONSchema,
  );
  return (input) => {
    const output = validateRounded(input, (rounded) => {
      const parsed = schema.safeParse(rounded);
      if (!parsed.success) throw createValidationError(name, parsed.error);
      return parsed.data;
    });
    return hasExactDefault ? parseExactJson(placeholders.resolve(JSON.stringify(output))) : output;
  };
}

/** zod's integers end at 2^53, and JSON Schema's do not. */
function allowUnsafeIntegers(schema: Schema): Schema {
  const types = [schema.type].flat();
  if (!types.includes('integer') || types.includes('number')) return schema;
  const widened = types.map((type) => (type === 'integer' ? 'number' : type));
  return { multipleOf: 1, ...schema, type: Array.isArray(schema.type) ? widened : 'number' };
}
