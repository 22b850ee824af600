import { existsSync } from 'node:fs';
import path from 'node:path';
import { type CommandContext, formatCommandLine, toPrintable, toSuccessEnvelope } from '@groundwork/commands';
import { getServiceSettings, requireProject } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { isWithin, MARKDOWN_FILE, resolvePath, resolveRealDirectory } from '@groundwork/files';
import { type HandbookChoice, processDocs } from '@groundwork/process-docs/contract';
import { type Candidate, type DocumentKind, findHandbook, removeNestedPaths } from './find-handbook';
import { promptHandbook } from './prompt-handbook';
import { saveHandbook } from './save-handbook';

export interface InitFlags extends HandbookChoice {
  readonly yes?: boolean;
}

const KINDS = ['processes', 'checklists'] as const;

export async function runInit(context: CommandContext, flags: InitFlags): Promise<void> {
  const { terminal } = context;
  const settings = getServiceSettings(context.settings, processDocs);
  const project = requireProject(settings);
  const previousChoice = settings.handbooks[project];
  const scan = flags.processes || flags.checklists ? undefined : findHandbook(project, settings.limits);
  const { candidates = [], nonMarkdownDirectories: unserved = [] } = scan ?? {};
  const chosen = scan
    ? await chooseHandbook(context, candidates, previousChoice, flags)
    : createChoice(
        (kind) =>
          flags[kind]?.map((rawPath) => resolveHandbookPath(project, rawPath)) ?? previousChoice?.[kind],
      );
  const markupWarnings = unserved.map(
    (directory) =>
      `The pages in ${directory} that are not markdown cannot be served, but "groundwork research" reads them.`,
  );
  if (!chosen.processes && !chosen.checklists) {
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `No directory of markdown was found or chosen in ${project}, so nothing was changed.`,
      suggestion: [
        ...markupWarnings,
        'Write a first procedure in processes/, or name a directory with --processes <folder>.',
      ].join('\n'),
    });
  }
  saveHandbook(settings, project, chosen);

  const warnings = KINDS.map((kind) => settings[kind].variable)
    .filter((variable) => process.env[variable]?.trim())
    .map((variable) => `${variable} is set, and is used instead of this choice until you unset it.`)
    .concat(markupWarnings);
  if (context.flags.json) {
    const data = { project, configFile: settings.configFile, ...chosen, warnings };
    return terminal.printJson(toSuccessEnvelope(data));
  }
  for (const warning of warnings) terminal.printNote(warning);
  terminal.print(toPrintable(formatSummary(context, chosen, candidates)));
}

async function chooseHandbook(
  { settings, flags: { json } }: CommandContext,
  candidates: readonly Candidate[],
  previousChoice: HandbookChoice | undefined,
  { yes }: InitFlags,
): Promise<HandbookChoice> {
  const project = requireProject(settings);
  const proposal = createChoice((kind) => {
    const existingPaths = previousChoice?.[kind]?.filter((directory) =>
      existsSync(resolvePath(project, directory)),
    );
    return existingPaths?.length ? existingPaths : getSuggestedPaths(candidates, kind);
  });
  if (yes || candidates.length === 0) return proposal;
  if (process.stdin.isTTY && process.stderr.isTTY && !json) {
    const answers = await promptHandbook(project, candidates, proposal);
    return createChoice((kind) => answers[kind]);
  }
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `init needs a terminal to prompt. The suggestion is:\n${formatChoice(proposal, candidates)}`,
    suggestion: 'Add --yes to accept it, or name the directories with --processes and --checklists.',
    details: { candidates },
  });
}

function createChoice(getPaths: (kind: DocumentKind) => readonly string[] | undefined): HandbookChoice {
  const choice: HandbookChoice = {};
  for (const kind of KINDS) {
    const directories = getPaths(kind);
    if (directories?.length) choice[kind] = removeNestedPaths(directories);
  }
  return choice;
}

function getSuggestedPaths(candidates: readonly Candidate[], kind: DocumentKind): string[] {
  return candidates
    .filter((candidate) => candidate.kind === kind && candidate.suggested)
    .map(({ folder: directory }) => directory);
}

function resolveHandbookPath(project: string, rawPath: string): string {
  const directory = resolvePath(project, rawPath);
  if (
    resolveRealDirectory(directory) !== undefined ||
    (MARKDOWN_FILE.test(directory) && existsSync(directory))
  )
    return isWithin(project, directory) ? path.relative(project, directory) || '.' : directory;
  throw new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `${directory} is neither a directory nor a markdown file.`,
    suggestion: 'Name a markdown file or a directory of them, relative to the project.',
  });
}

function formatChoice({ processes, checklists }: HandbookChoice, candidates: readonly Candidate[]): string {
  const counts = new Map(candidates.map(({ folder: directory, documents }) => [directory, documents]));
  const formatPaths = (directories = ['none chosen']): string => {
    const names = directories
      .map((directory) => (directory === '.' ? 'the whole project' : directory))
      .join(', ');
    if (!directories.every((directory) => counts.has(directory))) return names;
    const count = directories.reduce((sum, directory) => sum + (counts.get(directory) ?? 0), 0);
    return `${names} (${count} ${count === 1 ? 'document' : 'documents'})`;
  };
  return `  Procedures: ${formatPaths(processes)}\n  Checklists: ${formatPaths(checklists)}`;
}

function formatSummary(
  context: CommandContext,
  chosen: HandbookChoice,
  candidates: readonly Candidate[],
): string {
  const { settings } = context;
  return `Saved the handbook in ${settings.configFile}
${formatChoice(chosen, candidates)}

See what is in it:
  ${formatCommandLine(settings, chosen.processes ? 'process' : 'checklist', 'list')}
Then give it to your agent:
  ${context.formatConnectHint()}`;
}
