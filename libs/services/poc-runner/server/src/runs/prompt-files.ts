import { posix } from 'node:path';
import type { Files } from '@groundwork/git';
import type { ModelTool } from '@groundwork/model';
import type { TestFailure } from '@groundwork/poc-runner/contract';
import { isSecretFile, maskSecrets } from '@groundwork/secrets';
import * as z from 'zod';
import { decodeFile } from '../files/manifest';

const IMPORT_LINE = /^.*\b(import|from|require)\b.*$/gm;
const LOCK_FILE = /(^|\/)package-lock\.json$|\.lock$/;
const ReadFile = z.object({ path: z.string() });

/** Selects the project files for a prompt, with secrets masked. */
export class PromptFiles {
  /** File contents by path, most relevant first. */
  readonly included = new Map<string, string>();
  readonly omittedPaths: string[] = [];
  private readonly texts = new Map<string, string>();

  constructor(
    files: Files,
    failures: readonly TestFailure[],
    private readonly maxCharacters: number,
  ) {
    for (const [path, file] of files) {
      if (file.kind === 'link' || isSecretFile(path) || LOCK_FILE.test(path)) continue;
      const text = decodeFile(file);
      if (!text.includes('\0')) this.texts.set(path, text);
    }
    let remainingCharacters = maxCharacters;
    for (const path of this.sortByRelevance(failures)) {
      const { length } = this.texts.get(path) ?? '';
      if (length > remainingCharacters) this.omittedPaths.push(path);
      else {
        this.included.set(path, this.read(path));
        remainingCharacters -= length;
      }
    }
  }

  /** Empty if the prompt includes every file, because some models reject a request with tools. */
  get tools(): ModelTool[] {
    const readFile: ModelTool = {
      name: 'read_project_file',
      description: 'Read a file of the project that the prompt does not hold.',
      inputSchema: z.toJSONSchema(ReadFile),
      call: (input) => Promise.resolve(this.read(ReadFile.safeParse(input).data?.path ?? '')),
    };
    return this.omittedPaths.length > 0 ? [readFile] : [];
  }

  private read(file: string): string {
    const text = this.texts.get(file);
    if (text === undefined) return 'There is no such text file.';
    const masked = maskSecrets(text, { file, end: Math.min(text.length, this.maxCharacters) });
    return text.length > this.maxCharacters
      ? `${masked}\n[The rest is too long to show. Do not rewrite this file.]`
      : masked;
  }

  /** A failed assertion names only the test file, so the faulty code is found through the test's imports. */
  private sortByRelevance(failures: readonly TestFailure[]): Set<string> {
    const paths = [...this.texts.keys()];
    const hasText = (path: string): boolean => this.texts.has(path);
    const ordered = new Set(
      [...failures.map(({ file }) => file), ...failures.map(({ testFile }) => testFile)].filter(hasText),
    );
    const pathsByModule = new Map<string, string[]>();
    for (const path of paths)
      pathsByModule.set(getModuleName(path), [...(pathsByModule.get(getModuleName(path)) ?? []), path]);
    for (const path of ordered) {
      const words =
        this.texts
          .get(path)
          ?.match(IMPORT_LINE)
          ?.join()
          .match(/[\p{L}\d_-]+/gu) ?? [];
      for (const imported of words.flatMap((word) => pathsByModule.get(word) ?? [])) ordered.add(imported);
    }
    const getDepth = (path: string): number => path.split('/').length;
    return new Set([
      ...ordered,
      ...['AGENTS.md'].filter(hasText),
      ...paths.sort((a, b) => getDepth(a) - getDepth(b)),
    ]);
  }
}

function getModuleName(path: string): string {
  const { dir, name } = posix.parse(path);
  return name === 'index' || name === '__init__' ? posix.basename(dir) : name;
}
