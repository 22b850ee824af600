import { symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { loadServiceSettings } from '@groundwork/config';
import manifest from '@groundwork/process-docs/contract';
import { createTempDirectory } from '@groundwork/testing';
import { readAgentsContext } from './agents-context';

const readContext = async (cwd) =>
  readAgentsContext(await loadServiceSettings(manifest, {}, { GROUNDWORK_HOME: createTempDirectory() }, cwd));

it('joins both files under headings', async () => {
  const project = createTempDirectory({ 'AGENTS.md': 'One\n', 'CLAUDE.md': 'Two\n' });
  expect(await readContext(project)).toBe('# AGENTS.md\n\nOne\n\n# CLAUDE.md\n\nTwo\n');
});

it('returns identical text once, whether copied or linked', async () => {
  const copied = createTempDirectory({ 'AGENTS.md': 'One\nTwo', 'CLAUDE.md': '\ufeffOne\r\nTwo\r\n' });
  const linked = createTempDirectory({ 'AGENTS.md': 'One\nTwo' });
  symlinkSync('AGENTS.md', path.join(linked, 'CLAUDE.md'));
  for (const project of [copied, linked]) {
    expect(await readContext(project)).toBe('# AGENTS.md and CLAUDE.md\n\nOne\nTwo\n');
  }
});

it('does not follow a link out of the project', async () => {
  const project = createTempDirectory();
  symlinkSync(path.join(createTempDirectory({ 'a.md': 'Secret' }), 'a.md'), path.join(project, 'AGENTS.md'));
  expect(await readContext(project)).toMatch(/^# AGENTS.md\n\nThis file is a link that leads out/);
});

it.each(['.env', 'notes/private.md', '.git/config'])('does not follow a link to %s', async (target) => {
  const project = createTempDirectory({ '.gitignore': 'notes', [target]: 'Private' });
  symlinkSync(target, path.join(project, 'AGENTS.md'));
  expect(await readContext(project)).toMatch(/^# AGENTS.md\n\nThis file is a link to .* not read.\n$/);
});

it('reads UTF-16, masks secrets, and names a file in another encoding', async () => {
  const project = createTempDirectory();
  writeFileSync(`${project}/AGENTS.md`, `\ufeffUse ghp_${'a1B2c3D4e'.repeat(4)} at the café`, 'utf16le');
  writeFileSync(`${project}/CLAUDE.md`, 'One\ncafé', 'latin1');
  expect(await readContext(project)).toMatch(
    /^# AGENTS.md\n\nUse \[secret] at the café\n\n# CLAUDE.md\n\nWarning for CLAUDE.md: From line 2 .*\n\nOne\ncaf/,
  );
});

it('suggests adding AGENTS.md when neither file exists', async () => {
  expect(await readContext(createTempDirectory())).toContain('Add an AGENTS.md');
});

it('names --project when there is no project', async () => {
  await expect(readContext('/')).rejects.toMatchObject({ suggestion: expect.stringContaining('--project') });
});
