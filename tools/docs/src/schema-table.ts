import * as z from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

/** A markdown table with one row for each field of the schema, at any depth. */
export function formatSchemaTable(heading: string, schema: z.ZodType): string {
  const rows = createRows(z.toJSONSchema(schema, { io: 'input' }), '');
  if (rows.length === 0) return '';
  return [[heading, 'Type', 'Default', 'Meaning'], ['-', '-', '-', '-'], ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

function createRows(parent: Schema, prefix: string): string[][] {
  return Object.entries(parent.properties ?? {}).flatMap(([name, field]) => {
    if (!isSchema(field)) return [];
    const key = prefix + name;
    const inner = createNestedRows(field, key);
    if (inner.length > 0 && field.description === undefined) return inner;
    const fallback = parent.required?.includes(name) ? 'Required' : formatDefault(field);
    return [[`\`${key}\``, formatType(field), fallback, field.description ?? ''], ...inner];
  });
}

function createNestedRows(field: Schema, key: string): string[][] {
  const { additionalProperties, items, anyOf = [], oneOf = [] } = field;
  const rows = [
    ...createRows(field, `${key}.`),
    ...(isSchema(additionalProperties) ? createNestedRows(additionalProperties, `${key}.<name>`) : []),
    ...(isSchema(items) ? createNestedRows(items, `${key}[]`) : []),
    ...[...anyOf, ...oneOf].flatMap((choice) => createNestedRows(choice, key)),
  ];
  return [...new Map(rows.map((row) => [row.join(), row])).values()];
}

function formatType({ type, enum: values, const: only, items, anyOf, oneOf }: Schema): string {
  const choices = anyOf ?? oneOf;
  if (choices) return [...new Set(choices.map(formatType))].join(' or ');
  if (values ?? only !== undefined)
    return (values ?? [only]).map((value) => `\`${String(value)}\``).join(', ');
  return type === 'array' && isSchema(items) ? `list of ${formatType(items)}` : String(type ?? 'any');
}

function formatDefault({ default: value }: Schema): string {
  const json = value === undefined ? '' : JSON.stringify(value);
  return ['', '{}', '[]'].includes(json) ? '' : `\`${json}\``;
}

function isSchema(value: unknown): value is Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
