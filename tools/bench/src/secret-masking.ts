import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '@groundwork/files';
import { maskSecrets } from '@groundwork/secrets';
import { isFormMasked, readSecretForms } from './secret-forms';

const SKIPPED_DIRECTORY = /(^|\/)(\.git|node_modules)\//;

/** Prints the recall on `formsFile`, and how many lines of each repository are masked. `showLines` lists those lines. */
export function benchSecretMasking(
  formsFile: string,
  repositories: readonly string[],
  showLines: boolean,
): void {
  const forms = readSecretForms(formsFile);
  const missedForms = forms.filter((form) => !isFormMasked(form));
  const maskedCount = forms.length - missedForms.length;
  console.log(
    `Recall: ${maskedCount} of ${forms.length} forms (${formatPercent(maskedCount / forms.length, 1)})`,
  );
  for (const { form, path: file } of missedForms) console.log(`Missed: ${form} (${file})`);
  const rows = repositories.map((repository) => measureRepository(repository, showLines));
  if (rows.length > 0) console.table(rows);
}

/** Every masked line counts, also one that holds a real secret or a test's key. */
function measureRepository(repository: string, showLines: boolean): object {
  let lineCount = 0;
  let maskedLineCount = 0;
  let byteCount = 0;
  let cpuMicroseconds = 0;
  for (const { file, text } of readTextFiles(repository)) {
    const before = process.threadCpuUsage();
    const masked = maskSecrets(text, { file });
    const { user, system } = process.threadCpuUsage(before);
    cpuMicroseconds += user + system;
    byteCount += Buffer.byteLength(text);
    const lines = text.replace(/\n$/, '').split('\n');
    lineCount += lines.length;
    for (const [index, line] of masked.replace(/\n$/, '').split('\n').entries()) {
      if (line === lines[index]) continue;
      maskedLineCount++;
      if (showLines) console.log(`${file}:${index + 1}: ${lines[index]?.trim().slice(0, 160)}`);
    }
  }
  return {
    repository: path.basename(repository),
    lines: lineCount,
    'masked lines': maskedLineCount,
    share: formatPercent(maskedLineCount / lineCount, 3),
    'MB/s of CPU': Math.round(byteCount / cpuMicroseconds),
  };
}

function* readTextFiles(directory: string): Generator<{ file: string; text: string }> {
  for (const entry of readdirSync(directory, { recursive: true, withFileTypes: true })) {
    const absolutePath = path.join(entry.parentPath, entry.name);
    const file = path.relative(directory, absolutePath);
    if (!entry.isFile() || SKIPPED_DIRECTORY.test(file)) continue;
    const text = decodeText(readFileSync(absolutePath), { fatal: false });
    if (text !== '' && !text.includes('\0')) yield { file, text };
  }
}

function formatPercent(share: number, digitCount: number): string {
  return `${(share * 100).toFixed(digitCount)}%`;
}
