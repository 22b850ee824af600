import { readFileSync } from 'node:fs';
import manifest from '@groundwork/process-docs/contract';
import { createTempDirectory } from '@groundwork/testing';
import { saveHandbook } from './save-handbook';

const save = (text) => {
  const home = createTempDirectory({ 'config.yaml': text });
  const configFile = `${home}/config.yaml`;
  saveHandbook({ home, configFile, services: [manifest] }, '/p', { processes: ['docs', '2024'] });
  return readFileSync(configFile, 'utf8');
};
const SAVED = 'handbooks:\n  /p:\n    processes:\n      - docs\n      - "2024"\n';

describe('saving a handbook', () => {
  it.each([
    ['nothing', '', `version: 1\n${SAVED}`],
    ['only a comment', '# mine\n', `# mine\n\nversion: 1\n${SAVED}`],
    [
      'other settings and CRLF',
      "# mine\r\nlogLevel: 'warn' # quiet\r\n",
      `# mine\nlogLevel: 'warn' # quiet\nversion: 1\n${SAVED}`.replaceAll('\n', '\r\n'),
    ],
    [
      'an earlier choice and another project',
      'version: 1\nhandbooks:\n  /p:\n    processes:\n      - docs # main\n      - old\n    checklists: c\n  /q:\n    processes: [a]\n',
      'version: 1\nhandbooks:\n  /p:\n    processes:\n      - docs # main\n      - "2024"\n  /q:\n    processes: [a]\n',
    ],
    [
      'entries that are commented out',
      'version: 1\nhandbooks:\n  # /q: {}\n',
      `version: 1\n${SAVED.replace('\n', '\n  # /q: {}\n')}`,
    ],
  ])('keeps what is in a file with %s', (_case, before, after) => {
    expect(save(before)).toBe(after);
  });

  it.each([
    'handbooks:\n  /p: &same\n    processes: a\n  /q: *same\n',
    'handbooks:\n  /p:\n    processes: &same a\n  /q:\n    processes: *same\n',
  ])("never changes another project's choice through an anchor", (text) => {
    expect(() => save(text)).toThrow(/YAML anchor/);
  });
});
