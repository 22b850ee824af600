import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { BIN, CliHarness, createTempDirectory, getStubbedPath, RunningProcess } from '@groundwork/testing';
import { HANDBOOK } from './handbook';

const groundwork = new CliHarness({
  ...HANDBOOK,
  'processes/escapes.md': '# Odd \x1b]0;title\x07one\n\nA \x1b[2Jscreen\x9b1m wipe\r.\n',
  'processes/long.md': `# Long\n\n${'A line of text.\n'.repeat(50_000)}`,
});
const run = (line, options) => groundwork.run(line.split(' '), options);
afterAll(() => groundwork.stopAll());

describe('the command line', () => {
  it('shows search results as path:line, with no colour on a pipe', async () => {
    const { stdout, stderr, exitCode } = await run('process search revert the release');
    expect(stdout).toMatch(/^ops\/Roll back é\.md:7 {2}Rolling back\n {2}.*Revert the release tag\./);
    expect([stderr, exitCode]).toEqual(['', 0]);
  });

  it('prints a warning as text, unless logs are requested', async () => {
    const twins = new CliHarness({ 'processes/on-call.md': 'One', 'processes/on_call.md': 'Two' });
    const args = ['process', 'get', 'oncall'];
    expect((await twins.run(args)).stderr).toBe(
      'The name "oncall" matches on-call and on_call. The first was used.\n',
    );
    expect(JSON.parse((await twins.run([...args, '--json'])).stderr)).toMatchObject({ level: 'warn' });
  });

  it('says that the file of servers cannot be read, when that is why a tool is missing', async () => {
    const listed = await run('--mcp-config gone.json tools');
    const called = await run('--mcp-config gone.json call one_echo');
    expect([listed.stderr, called.stderr]).toEqual([
      expect.stringContaining('gone.json'),
      expect.stringContaining('gone.json'),
    ]);
  });

  it('shows a list as a table, and a section as it was written', async () => {
    expect((await run('process list')).stdout).toMatch(
      /^NAME +TITLE +DESCRIPTION\ncode-review +Code review +How we review changes\n/,
    );
    expect((await run('process get rolling back --section steps')).stdout).toBe(
      '## Steps\n\nRevert the release tag.\n',
    );
  });

  it.each(['process get escapes', 'process list', 'process search wipe', 'process get escapes --json'])(
    'passes no control character from a file to the terminal in "%s"',
    async (line) => {
      const { stdout } = await run(line);
      expect(stdout).toContain('Odd');
      expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
    },
  );

  it('prints the envelope with --json, on success and on failure', async () => {
    expect(JSON.parse((await run('checklist list --json')).stdout)).toMatchObject({
      success: true,
      data: { total: 1 },
    });
    expect(JSON.parse((await run('tools get_process --json')).stdout)).toMatchObject({
      success: true,
      data: { tools: [{ name: 'get_process' }] },
    });
    expect(JSON.parse((await run('--json process get nothing')).stdout).error.code).toBe('PROCESS_NOT_FOUND');
    expect(JSON.parse((await run('--json --project nowhere tools')).stdout).error.code).toBe(
      'PROJECT_NOT_FOUND',
    );
  });

  it.each([
    ['process get nothing', 1, /PROCESS_NOT_FOUND[^]*code-review/],
    ['process get', 2, /missing required argument 'name'/],
    ['process serch x', 2, /Did you mean search/],
    ['process search x --limit 0', 2, /--limit: Too small.*\nSee: groundwork process search --help/],
    ['call get_process {"nmae":"x"}', 2, /name: it is missing.\n.*no "nmae". Did you mean "name"/],
    ['project status nothing', 1, /"groundwork project list" gives/],
    ['tools get_proces', 2, /Did you mean "get_process"/],
    ['call nothing', 2, /groundwork tools/],
    ['call get_process {name}', 2, /not a JSON object/],
    ['service process-docs', 1, /NATS_URL/],
    ['process list --url localhost:8080', 2, /http or https/],
    ['process list --url https://gateway.invalid', 1, /GROUNDWORK_TOKEN/],
  ])('explains "%s" on stderr and exits with %i', async (line, exitCode, stderr) => {
    expect(await run(line)).toEqual({ exitCode, stdout: '', stderr: expect.stringMatching(stderr) });
  });

  it('cites the manual by a path that opens', async () => {
    const config = `${createTempDirectory({ 'config.yaml': 'limit: 1' })}/config.yaml`;
    const [page] = /\S+settings\.md/.exec((await run(`--config ${config} process list`)).stderr);
    expect(readFileSync(path.resolve(groundwork.project, page), 'utf8')).toContain('limits.resultBytes');
  });

  it('lists and calls tools by name', async () => {
    expect((await run('tools')).stdout).toMatch(/^get_process +read +Read one/m);
    expect((await run('call get_process -', { input: '{"name": "code-review"}' })).stdout).toContain(
      'Two people',
    );
  });

  it("shows one tool's arguments, and the help of a command of two words", async () => {
    expect((await run('tools get_process')).stdout).toMatch(
      /^name +string, required +Its name[^]*^groundwork process get <name>$/m,
    );
    expect((await run('help process search')).stdout).toMatch(/--limit <number>[^-]*From\s+1\s+to\s+50/);
  });

  it('fails "project test" when the tests fail, though the call succeeded', async () => {
    await run('project create shop');
    const files = JSON.stringify([{ path: 'test/no.test.js', content: 'throw new Error()' }]);
    const tested = await groundwork.run(['project', 'test', 'shop', '--files', files, '--json']);
    expect([tested.exitCode, JSON.parse(tested.stdout).data.status]).toEqual([1, 'failing']);
    expect((await run('call test_project {"name":"shop"}')).exitCode).toBe(0);
  });

  it('is quiet when its reader stops early', async () => {
    const program = groundwork.start(['process', 'get', 'long']);
    program.child.stdout.once('data', () => program.child.stdout.destroy());
    expect(await program.finished).toMatchObject({ exitCode: 0, stderr: '' });
  });

  it('sends a command to a gateway with --url', async () => {
    const { url, token, program } = await new CliHarness({ 'processes/remote.md': '# Far away' }).serve();
    const list = (GROUNDWORK_TOKEN) =>
      run(`process list --url ${new URL(url).origin}`, { env: { GROUNDWORK_TOKEN } });
    const [right, wrong] = await Promise.all([list(token), list('wrong')]);
    await program.stop();
    expect(right.stdout).toContain('Far away');
    expect(wrong).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('AUTH_FAILED') });
    expect(await list(token)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/SERVICE_UNAVAILABLE.*ECONNREFUSED/),
    });
  });

  it('diagnoses a good set-up and a bad one', async () => {
    expect(await run('doctor')).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/^ok +process-docs/m),
    });
    expect(await run('doctor', { env: { PROCESS_DIR: 'missing' } })).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/^failed[^]*PROCESS_DIR/m),
    });
  });

  it.each([
    ['groundwork proc', 'process'],
    ['groundwork process s', 'search'],
    ['groundwork process get x --se', '--section'],
    ['groundwork completion z', 'zsh'],
  ])('completes "%s" in bash', async (line, word) => {
    const bin = createTempDirectory();
    symlinkSync(BIN, `${bin}/groundwork`);
    const script = `eval "$(groundwork completion bash)"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _groundwork; echo "\${COMPREPLY[*]}"`;
    const bash = new RunningProcess('bash', ['--norc', '-c', script, 'bash', ...line.split(' ')], {
      env: { PATH: `${bin}:${getStubbedPath()}` },
    });
    expect((await bash.finished).stdout).toBe(`${word}\n`);
  });
});
