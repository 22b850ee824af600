import { isJsonObject } from '@groundwork/json';
import { COMBINATORS, isCompilable, type JsonObject, mapSchemas, mapValues } from './json-schema';

/**
 * Some clients reject their whole tool list because of one unsupported schema. Each repair only loosens
 * the schema, and the server still checks its own arguments.
 */
export function repairTool(tool: unknown): unknown {
  if (!isJsonObject(tool)) return tool;
  // `execution` advertises tasks, which the gateway does not relay.
  const { execution, inputSchema, outputSchema, annotations, ...rest } = omitNulls(tool);
  const input = normalizeProperties(flattenRootCombinators(isJsonObject(inputSchema) ? inputSchema : {}));
  const output = isJsonObject(outputSchema) ? normalizeProperties(outputSchema) : undefined;
  return {
    ...rest,
    inputSchema: mapSchemas(input, addDefaultItems),
    ...(output && isCompilable(output) && { outputSchema: output }),
    ...(isJsonObject(annotations) && { annotations: omitNulls(annotations) }),
  };
}

/** Many languages write a field that is not set as null. */
function omitNulls(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));
}

/** Rust and Go servers describe a field of any type as `true`, where the 1.x client takes only an object. */
function normalizeProperties({ properties, required, ...schema }: JsonObject): JsonObject {
  return {
    ...schema,
    ...(isJsonObject(properties) && {
      properties: mapValues(properties, (field) => (isJsonObject(field) ? field : {})),
    }),
    ...(Array.isArray(required) && { required: required.filter((name) => typeof name === 'string') }),
  };
}

function flattenRootCombinators(schema: JsonObject): JsonObject {
  const root = Object.fromEntries(
    Object.entries(schema).filter(([keyword]) => !COMBINATORS.includes(keyword)),
  );
  const branches = COMBINATORS.flatMap((keyword) => schema[keyword] ?? []).filter(isJsonObject);
  if (branches.length === 0) return { ...root, type: 'object' };

  const alternatives = new Map<string, unknown[]>();
  for (const { properties } of branches) {
    for (const [name, field] of Object.entries(isJsonObject(properties) ? properties : {})) {
      alternatives.set(name, [...(alternatives.get(name) ?? []), field]);
    }
  }
  const merged = [...alternatives].map(([name, fields]): [string, unknown] => [
    name,
    fields.length === 1 ? fields[0] : { anyOf: fields },
  ]);
  return {
    ...root,
    type: 'object',
    properties: { ...Object.fromEntries(merged), ...(isJsonObject(root.properties) && root.properties) },
  };
}

function addDefaultItems(schema: JsonObject): JsonObject {
  return [schema.type].flat().includes('array') ? { items: {}, ...schema } : schema;
}
