import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import type { DocumentDirectory } from './document-directory';

const MAX_WARNINGS_SHOWN = 10;

export function checkDirectory(directory: DocumentDirectory): HealthCheck[] {
  try {
    return [createCountCheck(directory), ...createWarningChecks(directory)];
  } catch (error) {
    if (!(error instanceof GroundworkError)) throw error;
    // Many teams have no checklists.
    const isOptional = directory.kind === 'checklists' && error.code === 'NOT_CONFIGURED';
    const { message: detail, suggestion } = error;
    return [{ name: directory.kind, status: isOptional ? 'warning' : 'failed', detail, suggestion }];
  }
}

function createCountCheck(directory: DocumentDirectory): HealthCheck {
  const { kind: name, noun, directories } = directory;
  const count = directory.getContents().documents.all.length;
  const detail = `${count} ${noun}${count === 1 ? '' : 's'} in ${directories.paths.join(', ')}`;
  if (count > 0) return { name, status: 'ok', detail };
  return { name, status: 'warning', detail, suggestion: 'Add markdown files, or run "groundwork init".' };
}

function createWarningChecks(directory: DocumentDirectory): HealthCheck[] {
  const { documents, skipped } = directory.getContents();
  const warnings = [...skipped, ...documents.all.flatMap((document) => document.warnings)];
  const details = warnings.slice(0, MAX_WARNINGS_SHOWN).map(({ path, message }) => `${path}: ${message}`);
  if (warnings.length > details.length) {
    details.push(
      `${warnings.length - details.length} more files have warnings. Listing the ${directory.noun}s shows them.`,
    );
  }
  return details.map((detail) => ({ name: directory.kind, status: 'warning', detail }));
}
