import { statSync } from 'node:fs';
import { callToolOrThrow, type CommandContext } from '@groundwork/commands';
import { enforceLimit } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import {
  DiscoveryRecord,
  getDiscovery,
  planPoc,
  startDiscovery,
} from '@groundwork/discovery-enricher/contract';
import { readTextFile, resolvePath } from '@groundwork/files';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import { type Problem, readNotes } from './notes';

export type ImportFlags = Pick<Problem, 'company' | 'industry'>;

/** Excludes findings and consent, which an imported file must not supply. */
const ImportedDiscovery = startDiscovery.input
  .partial()
  .extend(DiscoveryRecord.pick({ ideas: true, choice: true, plan: true }).partial().shape)
  .extend({ format: z.literal(1).optional() });

export async function importNotes(
  context: CommandContext,
  fileArgument: string,
  flags: ImportFlags,
): Promise<void> {
  const text = readNotesFile(context, fileArgument);
  const isJson = /\.json$/i.test(fileArgument);
  const {
    ideas = [],
    choice,
    plan,
    format,
    ...problem
  } = isJson
    ? parseJsonExport(text, fileArgument)
    : ImportedDiscovery.parse(parseNotes(text, fileArgument, flags));
  const { company, description, ...rest } = { ...problem, ...flags };
  if (!company)
    throw createValidationError(
      `${fileArgument} does not say which company it is about.`,
      'Add --company <name>, or a line "Company: <name>".',
    );
  if (!description)
    throw createValidationError(
      `${fileArgument} does not describe a problem.`,
      'Add a problem description to the file.',
    );

  const { id } = await callToolOrThrow(context, startDiscovery, { company, description, ...rest });
  if (ideas.length > 0) {
    const decision = choice ? { choice: choice.title, reason: choice.reason, plan } : { rankOnly: true };
    await callToolOrThrow(context, planPoc, {
      id,
      ideas: ideas.map(({ score, ...idea }) => idea),
      ...decision,
    });
  }
  await context.runTool(getDiscovery.name, { id });
}

function readNotesFile({ settings }: CommandContext, fileArgument: string): string {
  const file = resolvePath(process.cwd(), fileArgument);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw createValidationError(
      `There is no file ${file}.`,
      'Pass the path of a markdown, text or JSON file.',
    );
  enforceLimit(settings.limits, 'requestBytes', stats.size);
  const text = readTextFile(file);
  if (text.includes('\0') || text.startsWith('{\\rtf'))
    throw createValidationError(`${fileArgument} is not plain text.`, 'Save it as UTF-8 text or markdown.');
  return text;
}

function parseJsonExport(text: string, fileArgument: string): z.infer<typeof ImportedDiscovery> {
  const { data, error } = ImportedDiscovery.safeParse(tryParseJson(text));
  if (data) return data;
  const issuePath = error.issues[0]?.path.join('.');
  throw createValidationError(
    `${fileArgument} is not a discovery in JSON${issuePath ? `, at ${issuePath}` : ''}.`,
    'Use the format that "groundwork discovery export" writes.',
  );
}

function parseNotes(text: string, fileArgument: string, flags: ImportFlags): Problem {
  const notes = readNotes(text);
  const getSingleValue = (field: keyof ImportFlags): string | undefined => {
    const [first, second] = new Set(notes[field]);
    if (second === undefined || flags[field] !== undefined) return first;
    throw createValidationError(
      `${fileArgument} gives more than one ${field}: "${first}" and "${second}".`,
      `Choose with --${field} <name>.`,
    );
  };
  const description = notes.description
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  return {
    ...notes,
    company: getSingleValue('company'),
    industry: getSingleValue('industry'),
    description: description || undefined,
  };
}

function createValidationError(message: string, suggestion: string): GroundworkError {
  return new GroundworkError({ code: 'VALIDATION_ERROR', message, suggestion });
}
