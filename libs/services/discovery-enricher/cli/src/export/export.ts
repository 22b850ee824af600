import { existsSync } from 'node:fs';
import path from 'node:path';
import { callToolOrThrow, type CommandContext, toPrintable, toSuccessEnvelope } from '@groundwork/commands';
import { getServiceSettings, type ServiceSettings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { type Discovery, DiscoveryRecord, getDiscovery } from '@groundwork/discovery-enricher/contract';
import {
  isWithin,
  replaceTextFile,
  resolvePath,
  resolveRealDirectory,
  resolveRealPath,
} from '@groundwork/files';
import { getProjectStatus, type ProjectStatus } from '@groundwork/poc-runner/contract';
import processDocs from '@groundwork/process-docs/contract';
import { formatReport } from './report';

export interface ExportFlags {
  readonly folder?: string;
  readonly overwrite?: boolean;
}

const HANDBOOK_WARNING =
  'This directory is served as the handbook, which every agent and signed-in caller can read.';

export async function exportDiscovery(
  context: CommandContext,
  id: string,
  { folder: directory, overwrite }: ExportFlags,
): Promise<void> {
  const { flags, settings, terminal } = context;
  const discovery = await callToolOrThrow(context, getDiscovery, { id });
  const basePath = path.join(resolvePath(process.cwd(), directory ?? '.'), path.basename(id));
  const files = { report: `${basePath}.md`, record: `${basePath}.json` };
  const inHandbook = isInHandbook(resolveRealPath(files.report), getServiceSettings(settings, processDocs));
  if (inHandbook && directory === undefined) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `Nothing was written. ${HANDBOOK_WARNING}`,
      suggestion: 'Name a directory outside it with --folder, or add "--folder ." to share the report.',
    });
  }
  const existingFile = Object.values(files).find((file) => existsSync(file));
  if (existingFile !== undefined && !overwrite) {
    throw new GroundworkError({
      code: 'ALREADY_EXISTS',
      message: `The file ${existingFile} already exists.`,
      suggestion: 'Add --overwrite to replace it, or name another --folder.',
    });
  }

  const { web, workiq } = discovery.enrichment;
  const workIqLeftOut =
    workiq !== undefined &&
    (inHandbook || Object.values(files).some((file) => isInRepository(resolveRealPath(file))));
  const record = DiscoveryRecord.parse(workIqLeftOut ? { ...discovery, enrichment: { web } } : discovery);
  replaceTextFile(
    files.report,
    formatReport(toPrintable(record), toPrintable({ poc: await getPocStatus(discovery, context) }).poc),
  );
  replaceTextFile(files.record, `${JSON.stringify({ format: 1, ...record }, undefined, 2)}\n`);

  if (flags.json) return terminal.printJson(toSuccessEnvelope({ ...files, inHandbook, workIqLeftOut }));
  terminal.print(toPrintable(Object.values(files).join('\n')));
  if (inHandbook) terminal.printNote(HANDBOOK_WARNING);
  if (workIqLeftOut)
    terminal.printNote(
      "Work IQ's findings are left out, because the directory is in a git repository or the handbook.",
    );
}

/** Returns undefined if the project was deleted or belongs to another user, so that the export can continue. */
async function getPocStatus(
  { project }: Discovery,
  context: CommandContext,
): Promise<ProjectStatus | undefined> {
  if (!project) return undefined;
  try {
    const status = await callToolOrThrow(context, getProjectStatus, { name: project.name });
    return status.createdAt === project.createdAt ? status : undefined;
  } catch (error) {
    if (!(error instanceof GroundworkError) || error.code === 'CANCELLED') throw error;
    context.terminal.printNote(`The PoC's results are left out. ${error.message}`);
    return undefined;
  }
}

/** The handbook excludes hidden directories. */
function isInHandbook(file: string, { processes, checklists }: ServiceSettings<typeof processDocs>): boolean {
  return [...processes.paths, ...checklists.paths]
    .map((handbookPath) => resolveRealDirectory(handbookPath) ?? handbookPath)
    .some(
      (handbookPath) =>
        isWithin(handbookPath, file) &&
        !path
          .relative(handbookPath, file)
          .split(path.sep)
          .some((segment) => segment.startsWith('.')),
    );
}

function isInRepository(file: string): boolean {
  const directory = path.dirname(file);
  return directory !== file && (existsSync(path.join(directory, '.git')) || isInRepository(directory));
}
