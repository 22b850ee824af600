import { stringify } from 'yaml';

/** One `key: value` line for each entry of `record` whose value is defined. */
export function toYamlLines(record: object): string[] {
  return Object.entries(record)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${stringify(value, { collectionStyle: 'flow', lineWidth: 0 }).trim()}`);
}

export function nestUnder(key: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [`${key}: {}`] : [`${key}:`, ...lines.map((line) => `  ${line}`)];
}
