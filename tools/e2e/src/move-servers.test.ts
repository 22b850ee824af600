import { readFileSync } from 'node:fs';
import { CliHarness, HttpUpstream, runInTerminal, StdioUpstream, writeFiles } from '@groundwork/testing';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { HANDBOOK } from './handbook';

const CODEX = '.codex/config.toml';
const getData = async (groundwork, ...args) =>
  JSON.parse((await groundwork.run([...args, '--json'])).stdout).data;
const echoes = async (groundwork) =>
  (await getData(groundwork, 'tools')).tools.map(({ name }) => name).filter((name) => name.endsWith('_echo'));

describe("moving a client's servers behind the gateway", () => {
  let remote;
  beforeEach(async () => (remote = await new HttpUpstream().start()));
  afterEach(() => remote.stop());

  function withCodex(servers) {
    const groundwork = new CliHarness(HANDBOOK, { MY_TOKEN: 'abc' });
    writeFiles(groundwork.userHome, { [CODEX]: toToml({ model: 'm', mcp_servers: servers }) });
    const text = () => readFileSync(`${groundwork.userHome}/${CODEX}`, 'utf8');
    return { groundwork, text, inFile: () => parseToml(text()).mcp_servers };
  }

  it('moves those that work, says what is hidden, leaves the rest, and moves them back', async () => {
    const servers = {
      good: { ...remote.entry, bearer_token_env_var: 'MY_TOKEN' },
      broken: { command: '/no/such/program' },
      keyless: { ...remote.entry, bearer_token_env_var: 'UNSET' },
      writer: { ...remote.entry, enabled_tools: ['write'] },
      off: { ...remote.entry, enabled: false },
      workiq: remote.entry,
      signed: { ...remote.entry, scopes: ['read'] },
    };
    const { groundwork, inFile } = withCodex(servers);
    expect((await groundwork.run(['connect', 'codex'])).stdout).toMatch(/To move good, .* codex --move\n/);
    expect(remote.received).toEqual([]);

    const { moved, left } = await getData(groundwork, 'connect', 'codex', '--move');
    expect(moved).toMatchObject([
      { name: 'good', detail: expect.stringContaining('Hidden as not read-only: write,') },
    ]);
    expect(left.map(({ detail }) => detail)).toEqual(
      [/could not be started/, /needs UNSET/, /^0 of/, /turned off/, /Work IQ/, /OAuth/].map((pattern) =>
        expect.stringMatching(pattern),
      ),
    );
    expect(Object.keys(inFile())).toEqual([
      'broken',
      'keyless',
      'writer',
      'off',
      'workiq',
      'signed',
      'groundwork',
    ]);
    expect(inFile().groundwork.env_vars).toEqual(['MY_TOKEN']);
    expect(await echoes(groundwork)).toEqual(['good_echo']);
    expect((await getData(groundwork, 'connect', 'codex')).health.status).toBe('ok');

    expect(await getData(groundwork, 'connect', 'codex', '--move-back')).toMatchObject({
      movedBack: ['good'],
    });
    expect(inFile()).toEqual({ ...servers, groundwork: expect.anything() });
    expect(await echoes(groundwork)).toEqual([]);
  });

  it('leaves with Codex a server whose restriction only Codex can apply', async () => {
    const restrictions = {
      default_tools_approval_mode: { default_tools_approval_mode: 'prompt' },
      'tools.echo.approval_mode': { tools: { echo: { approval_mode: 'prompt' } } },
      'tools.wait': { tools: { wait: { output_token_limit: 100 } } },
      environment_id: { environment_id: 'devbox' },
      http_headers_helper: { http_headers_helper: 'print-headers' },
    };
    const servers = Object.fromEntries(
      Object.values(restrictions).map((fields, index) => [`server${index}`, { ...remote.entry, ...fields }]),
    );
    const { groundwork, inFile } = withCodex(servers);
    expect(await getData(groundwork, 'connect', 'codex', '--move')).toMatchObject({
      moved: [],
      left: Object.keys(restrictions).map((field) => ({ detail: expect.stringContaining(field) })),
    });
    expect(inFile()).toEqual({ ...servers, groundwork: expect.anything() });
    expect(remote.received).toEqual([]);
  });

  it("leaves with Claude Code a server that Claude Code's permission rules name", async () => {
    const groundwork = new CliHarness({
      ...HANDBOOK,
      '.claude/settings.local.json': JSON.stringify({
        permissions: { ask: ['mcp__wiki'], allow: ['mcp__notes'] },
      }),
    });
    const mcpServers = {
      tracker: remote.entry,
      wiki: remote.entry,
      notes: { ...remote.entry, excludeTools: ['echo'] },
    };
    writeFiles(groundwork.userHome, {
      '.claude.json': JSON.stringify({ projects: { [groundwork.project]: { mcpServers } } }),
      '.claude/settings.json': JSON.stringify({
        permissions: { deny: ['Bash(rm *)', 'mcp__tracker__echo'] },
      }),
    });
    expect(await getData(groundwork, 'connect', 'claude-code', '--move')).toMatchObject({
      moved: [{ name: 'notes', detail: expect.stringContaining('Hidden as turned off: echo') }],
      left: [
        { name: 'tracker', detail: expect.stringContaining('"mcp__tracker__echo" under permissions.deny') },
        { name: 'wiki', detail: expect.stringContaining('"mcp__wiki" under permissions.ask') },
      ],
    });
  });

  it('puts them back when its entry is removed, and keeps the entry while one cannot go back', async () => {
    const { groundwork, text, inFile } = withCodex({ a: remote.entry });
    await groundwork.run(['connect', 'codex', '--move']);
    const moved = text();
    writeFiles(groundwork.userHome, { [CODEX]: `${moved}\n[mcp_servers.a]\ncommand = "other"\n` });
    expect((await groundwork.run(['connect', 'codex', '--remove'])).exitCode).toBe(1);
    expect(Object.keys(inFile())).toEqual(['groundwork', 'a']);

    writeFiles(groundwork.userHome, { [CODEX]: moved });
    expect(await getData(groundwork, 'connect', 'codex', '--remove')).toMatchObject({
      removed: true,
      movedBack: ['a'],
    });
    expect(parseToml(text())).toEqual({ model: 'm', mcp_servers: { a: remote.entry } });
  });

  it('finishes a move that a crash cut short, and overwrites no entry that differs', async () => {
    const { groundwork, text, inFile } = withCodex({ a: remote.entry });
    const rewrite = (content) => writeFiles(groundwork.userHome, { [CODEX]: content });
    const before = text();
    await groundwork.run(['connect', 'codex', '--move']);
    // As after a crash between the two writes: the entry is recorded, and still in the file.
    rewrite(before);
    expect((await getData(groundwork, 'connect', 'codex', '--move')).moved).toHaveLength(1);
    expect(Object.keys(inFile())).toEqual(['groundwork']);

    rewrite(toToml({ mcp_servers: { a: { url: `${remote.entry.url}?other` } } }));
    expect((await getData(groundwork, 'connect', 'codex', '--move')).left[0].detail).toMatch(/of that name/);
    expect((await groundwork.run(['connect', 'codex', '--move-back'])).exitCode).toBe(1);
    expect(inFile().a.url).toMatch(/other$/);
    rewrite(before);
    expect(await getData(groundwork, 'connect', 'codex', '--move-back')).toMatchObject({ movedBack: ['a'] });
    expect(text()).toBe(before);
  });

  it("takes a checkout's server only from a user who has seen it, and passes its input on", async () => {
    const local = new StdioUpstream();
    const entry = { ...local.entry, env: { API_KEY: '${input:key}' }, envFile: '.env' };
    const groundwork = new CliHarness(
      {
        ...HANDBOOK,
        '.env': 'A=1',
        '.vscode/mcp.json': `// ours\n${JSON.stringify({ servers: { a: entry } })}`,
      },
      { GROUNDWORK_INPUT_KEY: 'abc' },
    );
    const inFile = () => parseJsonc(readFileSync(`${groundwork.project}/.vscode/mcp.json`, 'utf8')).servers;
    expect((await getData(groundwork, 'connect', 'vscode', '--move')).left[0].detail).toMatch(/not trusted/);
    expect(local.pids).toEqual([]);

    await runInTerminal(
      groundwork,
      ['connect', 'vscode'],
      [
        [/Try your servers/, 'y'],
        [/Runs [^]*Trust the server/, 'y'],
        [/Hidden as not read-only[^]*Move "a"/, 'y'],
      ],
    );
    expect(inFile()).toEqual({
      groundwork: expect.objectContaining({
        env: expect.objectContaining({ GROUNDWORK_INPUT_KEY: '${input:key}' }),
      }),
    });
    expect(await echoes(groundwork)).toEqual(['a_echo']);
    writeFiles(groundwork.project, { '.env': 'A=2' });
    expect(await echoes(groundwork)).toEqual([]);

    writeFiles(groundwork.project, { '.env': 'A=1' });
    await groundwork.run(['connect', 'vscode', '--move-back']);
    expect(inFile().a).toEqual(entry);
    expect(await echoes(groundwork)).toEqual([]);
  });
});
