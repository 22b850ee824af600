import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

export type Files = Readonly<Record<string, string | Uint8Array>>;

export function writeFiles(root: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
}

/** A new directory that holds the files. It is removed when the test run ends. */
export function createTempDirectory(files: Files = {}): string {
  const root = realpathSync(
    mkdtempSync(path.join(process.env.GROUNDWORK_SCRATCH ?? tmpdir(), 'groundwork-')),
  );
  writeFiles(root, files);
  return root;
}
