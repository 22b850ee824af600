import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { HealthCheck } from '@groundwork/contracts';
import { readSourceFile } from './source-file';
import type { FileVersions, ProjectSettings } from './tree/project-tree';
import type { OmissionReason } from './tree/skipped-files';

interface Description {
  readonly describe: (count: number, maxBytes: number) => string;
  /** Set if the user can fix the cause, which makes the check a warning. */
  readonly suggestion?: string;
}

const DESCRIPTIONS: Readonly<Record<OmissionReason, Description>> = {
  size: {
    describe: (count, maxBytes) => `Skipped ${count} over ${maxBytes.toLocaleString('en')} bytes`,
    suggestion: 'To search them, raise limits.sourceFileBytes in config.yaml.',
  },
  unreadable: {
    describe: (count) => `Skipped ${count} that cannot be read`,
    suggestion: 'Check that the user who runs Groundwork may read them, and that their names are UTF-8.',
  },
  encoding: {
    describe: (count) => `Misread some characters of ${count} in an unsupported encoding`,
    suggestion: 'Save them as UTF-8. Their ASCII text is searched.',
  },
  binary: {
    describe: (count) => `Skipped ${count} with NUL bytes (binary, or UTF-16 with no byte-order mark)`,
  },
  minified: { describe: (count) => `Skipped ${count} with only minified or encoded text` },
  name: { describe: (count) => `Skipped ${count} by name (secrets, lock files and minified output)` },
  lines: { describe: (count) => `Left out the minified or encoded lines of ${count}` },
};
const MAX_LISTED_FILES = 1000;
const FILES_PER_BATCH = 100;
/** The share of `limits.querySeconds` for reading files. The next report continues with the rest. */
const TIMEOUT_SHARE = 0.25;

/** Reports the files that a search skips or reads only in part. Each version of a file is read once. */
export class OmissionReport {
  private readonly inspected = new Map<string, { version: string; omissions: readonly OmissionReason[] }>();

  constructor(private readonly settings: ProjectSettings) {}

  /** `skipped` are the files that the directory scan rejected, which are not in `files`. */
  async createChecks(
    files: FileVersions,
    skipped: ReadonlyMap<string, OmissionReason>,
  ): Promise<HealthCheck[]> {
    const omitted = Array.from(skipped, ([file, reason]) => ({ file, reason }));
    const pendingCount = await this.inspectFiles(files);
    for (const [file, { version, omissions }] of this.inspected) {
      if (files.get(file) === version) omitted.push(...omissions.map((reason) => ({ file, reason })));
      else this.inspected.delete(file);
    }

    const checks = Object.entries(DESCRIPTIONS).flatMap(([key, { describe, suggestion }]): HealthCheck[] => {
      const paths = omitted.flatMap(({ file, reason }) => (reason === key ? [file] : [])).sort();
      if (paths.length === 0) return [];
      const rest = paths.length > MAX_LISTED_FILES ? [`and ${paths.length - MAX_LISTED_FILES} more`] : [];
      const names = [...paths.slice(0, MAX_LISTED_FILES), ...rest].join(', ');
      const detail = `${describe(paths.length, this.settings.limits.sourceFileBytes)}: ${names}`;
      return [
        { name: 'files', detail, ...(suggestion ? { status: 'warning', suggestion } : { status: 'ok' }) },
      ];
    });
    if (pendingCount === 0) return checks;
    const detail = `${pendingCount} of ${files.size} files were not checked for skipped text in time.`;
    const suggestion = 'Call get_health again, or raise limits.querySeconds in config.yaml.';
    return [...checks, { name: 'files', status: 'warning', detail, suggestion }];
  }

  /** Returns the number of files that remain at the timeout. */
  private async inspectFiles(files: FileVersions): Promise<number> {
    const deadline = performance.now() + this.settings.limits.querySeconds * 1000 * TIMEOUT_SHARE;
    const pending = [...files].filter(([file, version]) => this.inspected.get(file)?.version !== version);
    do {
      for (const [file, version] of pending.splice(-FILES_PER_BATCH))
        this.inspected.set(file, { version, omissions: readSourceFile(this.settings, file).omissions });
      await yieldTurn();
    } while (pending.length > 0 && performance.now() < deadline);
    return pending.length;
  }
}
