import { isJsonObject, roundNumbers } from '@groundwork/json';
import * as z from 'zod';

export type JsonObject = Record<string, unknown>;

export const COMBINATORS = ['anyOf', 'oneOf', 'allOf'];
const SUBSCHEMA_KEYWORDS = new Set([
  ...COMBINATORS,
  'items',
  'prefixItems',
  'contains',
  'additionalProperties',
  'propertyNames',
  'not',
  'if',
  'then',
  'else',
]);
const SUBSCHEMA_MAP_KEYWORDS = new Set(['properties', 'patternProperties', '$defs', 'definitions']);

const TypeName = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const Pattern = z.string().refine((source) => runsWithoutError(() => new RegExp(source, 'u')));

/** The keywords that servers get wrong, mostly by writing them as draft 4, OpenAPI or their own language does. */
const Keywords = z
  .object({
    type: z.union([TypeName, z.array(TypeName)]),
    nullable: z.boolean(),
    id: z.never(),
    $ref: z.string(),
    enum: z.array(z.unknown()).min(1),
    required: z.array(z.string()),
    properties: z.record(z.string(), z.unknown()),
    pattern: Pattern,
    patternProperties: z.record(Pattern, z.unknown()),
    minimum: z.number(),
    maximum: z.number(),
    exclusiveMinimum: z.number(),
    exclusiveMaximum: z.number(),
  })
  .partial()
  .refine(({ type, nullable }) => nullable === undefined || type !== undefined);

/** Whether a client can compile a validator from `root`. Building one here would cost a large library and generated code. */
export function isCompilable(root: unknown): boolean {
  let isValid = true;
  mapSchemas(roundNumbers(root), (schema) => {
    const { data } = Keywords.safeParse(schema);
    isValid &&= data !== undefined && (data.$ref === undefined || isResolvable(data.$ref, root));
    return schema;
  });
  return isValid;
}

/** Applies `transform` to `schema` and each subschema, but not to examples, defaults or other data. */
export function mapSchemas(schema: unknown, transform: (schema: JsonObject) => JsonObject): unknown {
  const mapSubschema = (inner: unknown): unknown => mapSchemas(inner, transform);
  if (Array.isArray(schema)) return schema.map(mapSubschema);
  if (!isJsonObject(schema)) return schema;
  return transform(
    mapValues(schema, (value, keyword) => {
      if (SUBSCHEMA_KEYWORDS.has(keyword)) return mapSubschema(value);
      return SUBSCHEMA_MAP_KEYWORDS.has(keyword) && isJsonObject(value)
        ? mapValues(value, mapSubschema)
        : value;
    }),
  );
}

export function mapValues(
  object: JsonObject,
  transform: (value: unknown, key: string) => unknown,
): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, transform(value, key)]));
}

function isResolvable(reference: string, root: unknown): boolean {
  if (!/^#(\/|$)/.test(reference) || !runsWithoutError(() => decodeURIComponent(reference))) return false;
  let target = root;
  for (const step of reference.split('/').slice(1)) {
    if (typeof target !== 'object' || target === null) return false;
    target = Reflect.get(target, decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'));
  }
  return target !== undefined;
}

function runsWithoutError(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
