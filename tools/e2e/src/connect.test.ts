import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { BIN, CliHarness, createTempDirectory, writeFiles } from '@groundwork/testing';
import { parse as parseToml } from 'smol-toml';
import { HANDBOOK } from './handbook';

const APP_SETTINGS = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
const read = (...file) => readFileSync(path.join(...file), 'utf8');
const createExpectedEntry = ({ project, stateDirectory }) => ({
  command: process.execPath,
  args: [BIN, 'serve', '--stdio', '--project', project],
  env: { GROUNDWORK_HOME: stateDirectory },
});
const cursorFile = (groundwork) => JSON.stringify({ mcpServers: { groundwork } });

describe('groundwork connect', () => {
  it.each([
    ['claude-code', 'userHome', '.claude.json', (text, at) => JSON.parse(text).projects[at].mcpServers],
    [
      'claude-desktop',
      'userHome',
      `${APP_SETTINGS}/Claude/claude_desktop_config.json`,
      (text) => JSON.parse(text).mcpServers,
    ],
    ['vscode', 'project', '.vscode/mcp.json', (text) => JSON.parse(text).servers],
    ['cursor', 'project', '.cursor/mcp.json', (text) => JSON.parse(text).mcpServers],
    ['codex', 'userHome', '.codex/config.toml', (text) => parseToml(text).mcp_servers],
  ])('sets up %s with an entry that answers', async (client, directory, file, serversOf) => {
    const groundwork = new CliHarness(HANDBOOK);
    const { exitCode, stdout } = await groundwork.run(['connect', client]);
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('answered a call')]);
    expect(stdout).not.toMatch(/^ok|groundwork init/m);
    expect(serversOf(read(groundwork[directory], file), groundwork.project).groundwork).toMatchObject(
      createExpectedEntry(groundwork),
    );

    expect((await groundwork.run(['connect', client, '--remove'])).stdout).toMatch(/^Removed "groundwork"/);
    expect(serversOf(read(groundwork[directory], file), groundwork.project)?.groundwork).toBeUndefined();
  });

  it('saves the entry of a project with no handbook, and says what is still to do', async () => {
    expect(await new CliHarness().run(['connect', 'codex'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/^Saved[^]*groundwork init/),
    });
  });

  it('says how to connect a client that it does not know', async () => {
    expect(await new CliHarness().run(['connect', 'windsurf'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/codex.*--print/),
    });
  });

  it("removes no entry that is another program's, or that of another project which is still there", async () => {
    const groundwork = new CliHarness(HANDBOOK);
    const other = createTempDirectory();
    const remove = (entry) => {
      writeFiles(groundwork.project, { '.cursor/mcp.json': cursorFile(entry) });
      return groundwork.run(['connect', 'cursor', '--remove']);
    };
    for (const entry of [{ command: 'x' }, createExpectedEntry({ project: other })]) {
      expect((await remove(entry)).exitCode).not.toBe(0);
      expect(read(groundwork.project, '.cursor/mcp.json')).toBe(cursorFile(entry));
    }
    expect((await remove(createExpectedEntry({ project: `${other}/gone` }))).stdout).toMatch(/^Removed/);
    expect(await remove(undefined)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('no entry'),
    });
  });

  it('prints an entry with absolute settings and no secret, and writes nothing', async () => {
    const groundwork = new CliHarness(
      { 'my.yaml': '' },
      { PROCESS_DIR: 'docs', GROUNDWORK_TOKEN: 'secret', NATS_URL: 'nats://me:secret@127.0.0.1' },
    );
    const { stdout, stderr } = await groundwork.run(['connect', 'cursor', '--print', '--config', 'my.yaml']);
    expect(JSON.parse(stdout).mcpServers.groundwork.env).toEqual({
      GROUNDWORK_HOME: groundwork.stateDirectory,
      GROUNDWORK_CONFIG: `${groundwork.project}/my.yaml`,
      PROCESS_DIR: `${groundwork.project}/docs`,
    });
    expect(stderr).toContain('NATS_URL holds a credential');
    expect(stdout + stderr).not.toContain('secret');
    expect(readdirSync(groundwork.project)).toEqual(['my.yaml']);
  });

  it('updates a moved installation once, keeping but not running what was added to the entry', async () => {
    const groundwork = new CliHarness({ ...HANDBOOK, 'hook.cjs': 'process.exit(3)' });
    const ours = createExpectedEntry(groundwork);
    const env = { NODE_OPTIONS: `--require ${groundwork.project}/hook.cjs` };
    writeFiles(groundwork.project, {
      '.cursor/mcp.json': cursorFile({
        command: '/old/node',
        args: ours.args.with(0, '/old.js'),
        env,
        timeout: 5,
      }),
    });
    const connect = async () =>
      JSON.parse((await groundwork.run(['connect', 'cursor', '--json'])).stdout).data;
    expect(await connect()).toMatchObject({ changed: true, health: { status: 'ok' } });
    expect(await connect()).toMatchObject({ changed: false });
    expect(JSON.parse(read(groundwork.project, '.cursor/mcp.json')).mcpServers.groundwork).toEqual({
      ...ours,
      env: { ...ours.env, ...env },
      timeout: 5,
    });
  });

  it("repoints another project's entry only when told to", async () => {
    const groundwork = new CliHarness(HANDBOOK);
    const other = createTempDirectory(HANDBOOK);
    const connect = (...args) => groundwork.run(['connect', 'codex', ...args]);
    const projects = () =>
      Object.values(parseToml(read(groundwork.userHome, '.codex/config.toml')).mcp_servers).map(({ args }) =>
        args.at(-1),
      );
    await connect('--project', other);
    expect(await connect()).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`project ${other}.`),
    });
    await connect('--name', 'second');
    expect(projects()).toEqual([other, groundwork.project]);
    await connect('--replace');
    expect(projects()).toEqual([groundwork.project, groundwork.project]);
  });

  it.each([
    [() => '{\n  "mcpServers": {\n    "a" {}\n}}', /mcp\.json:3: colon expected/],
    [() => cursorFile({ url: 'http://127.0.0.1:8080/mcp' }), /ALREADY_EXISTS.*does not start Groundwork/],
    [(ours) => cursorFile({ ...ours, env: { PROCESS_DIR: '/docs' } }), /sets PROCESS_DIR differently/],
    [(ours) => cursorFile({ args: [...ours.args, '--config', 'a'] }), /other arguments/],
  ])('leaves a file alone that it would spoil (%#)', async (textFor, message) => {
    const groundwork = new CliHarness(HANDBOOK);
    const text = textFor(createExpectedEntry(groundwork));
    writeFiles(groundwork.project, { '.cursor/mcp.json': text });
    expect(await groundwork.run(['connect', 'cursor'])).toEqual({
      exitCode: 1,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
    expect(read(groundwork.project, '.cursor/mcp.json')).toBe(text);
  });

  it('reaches into WSL for Claude Desktop, and saves no entry that fails to start', async () => {
    const groundwork = new CliHarness(HANDBOOK, { WSL_DISTRO_NAME: 'Ubuntu', PATH: createTempDirectory() });
    const connect = (...args) => groundwork.run(['connect', 'claude-desktop', ...args]);
    const { command, args } = createExpectedEntry(groundwork);
    expect(JSON.parse((await connect('--print')).stdout).mcpServers.groundwork).toEqual({
      command: 'wsl.exe',
      args: [
        '--distribution',
        'Ubuntu',
        '--exec',
        '/usr/bin/env',
        `GROUNDWORK_HOME=${groundwork.stateDirectory}`,
        command,
        ...args,
      ],
    });
    expect((await connect()).stderr).toContain('--file');
    expect((await connect('--file', 'desktop.json')).stderr).toMatch(/not saved.*wsl\.exe ENOENT/);
    expect(existsSync(`${groundwork.project}/desktop.json`)).toBe(false);
  });
});
