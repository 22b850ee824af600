import { existsSync, readdirSync } from 'node:fs';
import { CliHarness, RunningProcess } from '@groundwork/testing';

const FILES = {
  'README.md': '# Shop',
  'docs/release.md': '# Releasing',
  'ops/runbooks/outage.md': '# Outage',
  'ops/checklists/launch.md': '# Launch',
  'team notes/retro.md': '# Retrospectives',
};
const data = async (groundwork, ...args) =>
  JSON.parse((await groundwork.run([...args, '--json'])).stdout).data;

describe('groundwork init', () => {
  it('serves what it found, writes nothing into the checkout, and gives a next step that works', async () => {
    const groundwork = new CliHarness(FILES);
    const listing = () => readdirSync(groundwork.project, { recursive: true });
    const before = listing();
    const { stdout } = await groundwork.run(['init', '--yes']);
    expect(stdout).toContain(
      'Procedures: docs, ops/runbooks (2 documents)\n  Checklists: ops/checklists (1 document)\n',
    );

    const next = /^ +(.* process list)$/m.exec(stdout)[1];
    const shell = new RunningProcess('sh', ['-c', next], { cwd: groundwork.project, env: groundwork.env });
    expect((await shell.finished).stdout).toMatch(/^NAME.*\n.*Releasing\n.*Outage\n$/);
    expect((await data(groundwork, 'checklist', 'list')).total).toBe(1);
    expect(listing()).toEqual(before);
  });

  it('takes directories from flags, and keeps an earlier choice', async () => {
    const groundwork = new CliHarness(FILES);
    await groundwork.run(['init', '--processes', './team notes/', `${groundwork.project}/docs`]);
    const chosen = { processes: ['team notes', 'docs'], checklists: ['ops'] };
    expect(await data(groundwork, 'init', '--checklists', 'ops')).toMatchObject(chosen);
    expect(await data(groundwork, 'init', '--yes')).toMatchObject(chosen);
  });

  it.each([[['--yes']], [['--checklists', 'docs/launch-checklist.md']]])(
    'serves a checklist that sits among other pages, given %j',
    async (args) => {
      const groundwork = new CliHarness({ 'docs/a.md': '', 'docs/launch-checklist.md': '# Launch' });
      await groundwork.run(['init', ...args]);
      expect((await data(groundwork, 'checklist', 'list')).checklists).toMatchObject([
        { name: 'launch-checklist' },
      ]);
    },
  );

  it('says which docs it cannot serve', async () => {
    const { stdout, stderr } = await new CliHarness({ 'README.md': '', 'docs/a.rst': '' }).run([
      'init',
      '--yes',
    ]);
    expect(stdout).toContain('the whole project (1 document)');
    expect(stderr).toContain('The pages in docs that are not markdown');
  });

  it('says when a variable overrides the choice', async () => {
    const { stderr } = await new CliHarness(FILES, { PROCESS_DIR: 'docs' }).run(['init', '--yes']);
    expect(stderr).toContain('PROCESS_DIR is set');
  });

  it.each([
    [FILES, [], 2, /docs, ops\/runbooks[^]*--yes/],
    [FILES, ['--processes', 'gone.md'], 2, /gone\.md is neither a directory nor/],
    [{ 'docs/index.rst': '' }, ['--yes'], 1, /docs that are not markdown.*research/],
    [{ 'main.c': '' }, ['--yes'], 1, /No directory of markdown[^]*--processes/],
  ])('saves nothing when it cannot choose (%#)', async (files, args, exitCode, message) => {
    const groundwork = new CliHarness(files);
    expect(await groundwork.run(['init', ...args])).toEqual({
      exitCode,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
    expect(existsSync(groundwork.stateDirectory)).toBe(false);
  });
});
