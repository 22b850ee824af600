import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { toFlagName } from '@groundwork/commands';
import { decodeText, resolveRealDirectory } from '@groundwork/files';
import { InvalidArgumentError, Option } from 'commander';
import type * as z from 'zod';

export type FieldSchema = z.core.JSONSchema.JSONSchema;

/** Matches inline JSON or `@file`. Any other value of a file list is a path, such as `[id].js`. */
const JSON_ARGUMENT = /^\s*(\[\s*)?\{|^\s*\[\s*\]\s*$|^@/;

export function isField(schema: unknown): schema is FieldSchema {
  return typeof schema === 'object' && schema !== null && !Array.isArray(schema);
}

/** Creates the options for the tool argument `name`. */
export function createOptions(name: string, field: FieldSchema, required: boolean): Option[] {
  const flag = toFlagName(name);
  const itemSchema = field.type === 'array' && isField(field.items) ? field.items : undefined;
  const value = itemSchema ?? field;
  const description = [
    required && 'Required.',
    field.description,
    ...describeValueFormats(value),
    itemSchema && 'May be repeated.',
    field.default !== undefined && `(default: ${JSON.stringify(field.default)})`,
  ]
    .filter(Boolean)
    .join(' ');
  if (field.type === 'boolean')
    return [
      new Option(flag, description),
      new Option(getNegatedFlag(flag), `The opposite of ${flag}.`).hideHelp(field.default === false),
    ];

  const option = new Option(`${flag} <${getPlaceholder(value)}>`, description).makeOptionMandatory(required);
  if (value.enum) option.choices(value.enum.map(String));
  if (!itemSchema) return [option.argParser((rawValue) => parseValue(rawValue, value))];
  return [
    option.argParser<unknown[] | undefined>((rawValue, previous = []) =>
      // `concat` flattens safely: enum values contain no commas, and array items are never arrays.
      previous.concat(
        value.enum ? rawValue.split(',').map((choice) => choice.trim()) : parseValue(rawValue, value),
      ),
    ),
  ];
}

/** Creates the option for a tool's `localFiles`. It is variadic, so that shell globs work. */
export function createFileOptions(name: string, field: FieldSchema, required: boolean): Option[] {
  const description = `${field.description ?? ''} Give paths from the current directory, or {path, content}, or @file with that JSON.`;
  return [
    new Option(`${toFlagName(name)} <file...>`, required ? `Required. ${description}` : description)
      .makeOptionMandatory(required)
      .argParser<unknown[] | undefined>((rawValue, previous = []) =>
        previous.concat(JSON_ARGUMENT.test(rawValue) ? parseValue(rawValue, field) : readFileItem(rawValue)),
      ),
  ];
}

function getNegatedFlag(flag: string): string {
  return flag === '--private' ? '--public, --no-private' : flag.replace('--', '--no-');
}

function readFileItem(rawValue: string): { path: string; content: string } {
  return { path: path.normalize(rawValue), content: readNamedFile(rawValue, decodeVerbatim) };
}

function getPlaceholder({ type }: FieldSchema): 'text' | 'number' | 'json' {
  if (type === 'string') return 'text';
  return type === 'integer' || type === 'number' ? 'number' : 'json';
}

function describeValueFormats(field: FieldSchema): string[] {
  const { minimum, maximum = Infinity, anyOf = [field] } = field;
  if (minimum !== undefined && maximum < Number.MAX_SAFE_INTEGER) return [`From ${minimum} to ${maximum}.`];
  if (getPlaceholder(field) !== 'json' || field.type === 'boolean') return [];
  const formats = anyOf.flatMap(({ type, properties }) =>
    properties ? `{${Object.keys(properties).join(', ')}}` : type === 'string' ? 'text' : [],
  );
  return [`Give ${[...formats, '@file'].join(' or ')}.`];
}

function parseValue(rawValue: string, field: FieldSchema): unknown {
  const kind = getPlaceholder(field);
  if (kind === 'text') return rawValue;
  if (kind === 'number') {
    if (rawValue.trim() === '' || Number.isNaN(Number(rawValue)))
      throw new InvalidArgumentError('The value must be a number.');
    return Number(rawValue);
  }
  const text = rawValue.startsWith('@') ? readNamedFile(rawValue.slice(1)) : rawValue;
  try {
    return JSON.parse(text);
  } catch (error) {
    if (field.anyOf?.some(({ type }) => type === 'string') && !text.trimStart().startsWith('{')) return text;
    throw new InvalidArgumentError(
      `The value must be JSON, or @ followed by the path of a JSON file. ${String(error)}`,
    );
  }
}

/** The content is committed unchanged, so the byte-order mark is preserved and UTF-16 is not converted. */
function decodeVerbatim(bytes: Uint8Array): string {
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
}

function readNamedFile(file: string, decode: (bytes: Uint8Array) => string = decodeText): string {
  if (!existsSync(file)) throw new InvalidArgumentError(`There is no file ${file}.`);
  if (resolveRealDirectory(file) !== undefined)
    throw new InvalidArgumentError(`${file} is a directory. Pass the paths of files.`);
  try {
    return decode(readFileSync(file));
  } catch (error) {
    throw new InvalidArgumentError(`${file} cannot be read as UTF-8. ${String(error)}`);
  }
}
