import { findSecrets } from '@groundwork/secrets';
import type { DefinedServer } from './define-server';
import { isCredential } from './secrets';

type Row = readonly [label: string, text: string];

/** What an entry will run and read, for the user who is asked to trust it. Variables stay as they are written. */
export function describeServer({
  rawEntry,
  definition: { transport: transportConfig },
  referencedVariables,
  defaults,
  envFile,
}: DefinedServer): string {
  const createRows = (label: string, texts: readonly string[]): Row[] => texts.map((text) => [label, text]);
  const target: Row[] =
    transportConfig.type === 'stdio'
      ? [
          ['Runs', [rawEntry.command ?? '', ...rawEntry.args].map(quoteArgument).join(' ')],
          ...createRows('In', [rawEntry.cwd ?? transportConfig.cwd ?? []].flat()),
          ...createRows('Sets', formatAssignments(rawEntry.env, '=')),
        ]
      : [
          ['Calls', rawEntry.url ?? ''],
          ...createRows('Sends', formatAssignments({ ...rawEntry.headers, ...rawEntry.http_headers }, ': ')),
        ];
  const envFileLines = Object.entries(envFile?.variables ?? {}).map(([name, value]) =>
    isCredential(name) ? `${name}=…` : maskLiteralSecrets(`${name}=${value}`),
  );
  const variables = referencedVariables.map(
    ({ name, isSet, input }) =>
      `$${name}${input === undefined ? '' : `, for the input "${input}"`}${isSet ? '' : ' (not set here)'}`,
  );
  return [
    ...target,
    ...createRows('Reads', variables),
    ...createRows('Default', formatAssignments(defaults, ' = ')),
    ...createRows('Env file', envFile ? [envFile.error?.message ?? envFile.path, ...envFileLines] : []),
  ]
    .map(
      ([label, text], index, allRows) =>
        (label === allRows[index - 1]?.[0] ? '' : label).padEnd(10) + escapeControlCharacters(text),
    )
    .join('\n');
}

function formatAssignments(values: Readonly<Record<string, string | null>>, separator: string): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === null ? [] : maskLiteralSecrets(name + separator + value),
  );
}

/** Masks only what cannot be a command or an option, so that nothing can hide behind the mask. */
function maskLiteralSecrets(text: string): string {
  return findSecrets(text).reduceRight(
    (rest, { start, end }) =>
      /^[^\s$`;|&<>()]+$/.test(text.slice(start, end)) ? `${rest.slice(0, start)}…${rest.slice(end)}` : rest,
    text,
  );
}

function quoteArgument(word: string): string {
  return /^[^\s"'\\]+$/.test(word) ? word : JSON.stringify(word);
}

/** Escaped rather than removed, since a shell would still run what an escape sequence encloses. */
function escapeControlCharacters(text: string): string {
  return text.replace(
    /[\p{C}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`,
  );
}
