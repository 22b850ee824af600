import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { loadSettings } from '@groundwork/config';
import { createTempDirectory, writeFiles } from '@groundwork/testing';
import * as fc from 'fast-check';
import { findServers } from './find-servers';
import { defineServer } from './server-files/define-server';
import { listServers } from './server-files/listed-servers';
import { TrustStore } from './server-files/trust-store';

const VARIABLES = { T_KEY: 'key-from-env', T_EMPTY: '', GROUNDWORK_INPUT_API_TOKEN: '${env:T_KEY}' };
beforeAll(() => Object.assign(process.env, VARIABLES));
afterAll(() => Object.keys(VARIABLES).forEach((name) => Reflect.deleteProperty(process.env, name)));

const json = (mcpServers) => JSON.stringify({ mcpServers });
const names = (list) => list.map(({ name }) => name);

async function open(files, mcpConfig, env = {}) {
  const project = createTempDirectory(files);
  const settings = await loadSettings(
    { mcpConfig },
    { GROUNDWORK_HOME: createTempDirectory(), ...env },
    project,
  );
  const trustAll = () => {
    for (const item of listServers(settings).listed)
      new TrustStore(settings).trust(defineServer(item, settings, process.env));
  };
  return { project, settings, trustAll, find: () => findServers(settings) };
}

async function named(file, text, others = {}) {
  const { project, find } = await open({ [file]: text, ...others }, file);
  return { project, ...(await find()) };
}

describe('a file that the user names', () => {
  it('is read as VS Code reads it', async () => {
    const { project, servers, problems, files } = await named(
      'app/.vscode/mcp.json',
      `\uFEFF{ // mine\r
        "inputs": [{ "id": "api-token", "password": true }, { "id": "region", "default": "eu" }],
        "servers": {
          "local": {
            "command": "~/bin/run", "args": ["\${workspaceFolder}\${/}a", "\${input:region}", "\${SHELL_OWN}", 5,],
            "env": { "PORT": 80, "GONE": null, "BOTH": "entry", "KEY": "\${env:T_KEY}" },
            "envFile": ".env", "cwd": "sub",
          },
          "remote": { "type": "sse", "url": "http://127.0.0.1/sse", "headers": { "X": "\${input:api-token}" } },
        },
      }`,
      { 'app/.env': 'export FILE="a b" # note\nGONE=1\nBOTH=file' },
    );
    expect(problems).toEqual([]);
    expect(servers.map(({ transport: transportConfig }) => transportConfig)).toEqual([
      {
        type: 'stdio',
        command: `${homedir()}/bin/run`,
        args: [`${project}/app/a`, 'eu', '${SHELL_OWN}', '5'],
        env: { FILE: 'a b', PORT: '80', BOTH: 'entry', KEY: 'key-from-env' },
        cwd: `${project}/app/sub`,
      },
      { type: 'sse', url: 'http://127.0.0.1/sse', headers: { X: '${env:T_KEY}' } },
    ]);
    expect(files).toContain(`${project}/app/.env`);
  });

  it('is read as Claude Code and Cursor read theirs', async () => {
    const entry = {
      command: 'x',
      args: ['${T_KEY}', '${T_EMPTY:-a}', '${T_UNSET:-}', '${T_EMPTY}'],
      timeout: 90_000,
    };
    expect((await named('a.json', json({ entry }))).servers).toMatchObject([
      { transport: { args: ['key-from-env', 'a', '', ''] }, timeoutSeconds: 90 },
    ]);
    expect(
      (await named('.cursor/mcp.json', json({ a: { command: 'npx -y ${env:T_KEY}' } }))).servers,
    ).toMatchObject([{ transport: { command: 'npx', args: ['-y', 'key-from-env'] } }]);
  });

  it('leaves a variable to the program when its entry sets it', async () => {
    const bridge = {
      command: 'mcp-remote',
      args: ['Authorization:${T_UNSET}'],
      env: { T_UNSET: '${T_KEY}' },
    };
    expect((await named('a.json', json({ bridge }))).servers).toMatchObject([
      { transport: { args: bridge.args, env: { T_UNSET: 'key-from-env' } } },
    ]);
  });

  it('is read as Codex reads it', async () => {
    const { servers, problems } = await named(
      'config.toml',
      `model = "m"
      [mcp_servers.local]
      command = "x"
      args = ["\${T_KEY}"]
      env_vars = ["T_KEY", "T_UNSET"]
      tool_timeout_sec = 2.5
      enabled_tools = ["a"]
      disabled_tools = ["b"]
      [mcp_servers.remote]
      url = "http://127.0.0.1/mcp"
      bearer_token_env_var = "T_KEY"
      http_headers = { A = "1" }
      env_http_headers = { B = "T_KEY", C = "T_UNSET" }
      [mcp_servers.off]
      enabled = false`,
    );
    expect(servers).toEqual([
      {
        name: 'local',
        transport: { type: 'stdio', command: 'x', args: ['${T_KEY}'], env: { T_KEY: 'key-from-env' } },
        secrets: ['key-from-env'],
        timeoutSeconds: 2.5,
        enabledTools: ['a'],
        disabledTools: ['b'],
      },
      {
        name: 'remote',
        transport: {
          type: 'http',
          url: 'http://127.0.0.1/mcp',
          headers: { A: '1', B: 'key-from-env', Authorization: 'Bearer key-from-env' },
        },
        secrets: ['key-from-env', 'Bearer key-from-env'],
      },
    ]);
    expect(problems).toMatchObject([
      { name: 'off', status: 'ok', detail: expect.stringContaining('turned off') },
    ]);
  });

  it('yields the secrets in any field, and no non-secret settings', async () => {
    const entry = {
      command: 'x',
      args: ['--password=hunter2', '${T_KEY}'],
      env: { DEBUG: '1', DIR: '/var/some/dir', PAT: 'abc' },
    };
    const [{ secrets }] = (await named('a.json', json({ entry }))).servers;
    expect(secrets.toSorted()).toEqual(['abc', 'hunter2', 'key-from-env']);
  });

  it.each([
    [{ command: 'x', env: { T_UNSET: '${T_UNSET}' } }, /needs T_UNSET/],
    [{ command: '${T_UNSET}' }, /needs T_UNSET, which is not set/],
    [{ url: 'http://${input:my-host}/' }, /GROUNDWORK_INPUT_MY_HOST \(for the input "my-host"\)/],
    [{ command: '${command:pick}' }, /only the editor can fill in/],
    [{ command: 'x', args: 'a b' }, /args: expected array/],
    [{ command: 'x', env: { KEY: 'secret\0' } }, /NUL character in "KEY"/],
    [{ command: 'x', envFile: 'absent' }, /absent does not exist/],
    [{ command: 'x', sandboxEnabled: true }, /sandbox/],
    [{ command: 'x', url: 'http://127.0.0.1' }, /either a "command" or a "url"/],
    [{ type: 'ws', url: 'ws://127.0.0.1' }, /type: expected one of/],
    [{ url: 'file:///secret' }, /not an http or https URL/],
    [{ url: 'http://me:secret@127.0.0.1' }, /user name or password/],
    [{ url: 'http://127.0.0.1', headers: { A: 'secret\nB: c' } }, /header "A"/],
    [{ url: 'http://127.0.0.1', bearer_token: 'secret' }, /bearer_token_env_var/],
    [null, /expected object/],
  ])('excludes only the invalid entry %j', async (bad, cause) => {
    const { servers, problems, unreadable } = await named(
      'a.json',
      json({ bad, good: { command: 'x', env: null } }),
    );
    expect([names(servers), unreadable]).toEqual([['good'], false]);
    expect(problems).toMatchObject([{ name: 'bad', status: 'failed', detail: expect.stringMatching(cause) }]);
    expect(JSON.stringify(problems)).not.toContain('secret');
    if (!bad?.envFile) expect(problems[0].detail).toContain('a.json:1');
  });

  it.each(
    [
      ['a.json', '\uFEFF// "bad"\r\n{"servers": {\r\n"bad": {\r\n"command": "x",\r\n"args": 1}}}', 5],
      ['a.json', '{"servers": {"good": {"command": "bad"},\n"bad":\n{"comand": "x"}}}', 2],
      ['a.json', '{"servers": {"bad": {\n"url": "ftp://x"}}}', 2],
      ['a.json', '{"servers": {"bad": {"command": "x", "env": {\n"A": "1",\n"B": []}}}}', 3],
      ['a.toml', 'a = """\n[mcp_servers.bad]\n"""\n[mcp_servers.bad] # [\ncommand = "]"\nargs = 1', 6],
      ['a.toml', 'a = [\n1,\n]\r\n[mcp_servers."bad"]\r\ncomand = "x"', 4],
      ['a.toml', '[mcp_servers]\ngood = { command = "x" }\nbad = { args = 1 }', 3],
      ['a.toml', `a = [\n${'1,\n'.repeat(100_000)}]\n[mcp_servers.bad]`, 100_003],
    ].map(([file, text, line]) => [file, line, text]),
  )('names the line of a bad entry: %s:%i', async (file, line, text) => {
    expect((await named(file, text)).problems).toMatchObject([
      { name: 'bad', detail: expect.stringContaining(`${file}:${line} `) },
    ]);
  });

  it.each(['', ' \n', '// later', '{}'])('is said to be empty when it holds %j', async (text) => {
    expect(await named('a.json', text)).toMatchObject({
      unreadable: false,
      problems: [{ status: 'warning', detail: expect.stringContaining('a.json is empty') }],
    });
  });

  it.each([
    ['a.json', '{\n"mcpServers": {\n"a" {}}}', /a\.json:3: colon expected/],
    ['a.toml', '\n[mcp_servers', /a\.toml:2: /],
    ['a.json', '{"mcpservers": {}}', /lists no servers/],
    ['a.json', '{"servers": []}', /servers must hold names/],
    ['a.json', '['.repeat(100_000), /./],
  ])('is reported when %s is invalid (%#)', async (file, text, cause) => {
    expect(await named(file, text)).toMatchObject({
      unreadable: true,
      problems: [{ name: expect.stringContaining(file), detail: expect.stringMatching(cause) }],
    });
  });

  it('is reported when it is missing or exceeds the size limit', async () => {
    expect((await (await open({}, 'a.json')).find()).problems[0].detail).toMatch(/a\.json does not exist/);
    const { settings } = await open({ 'a.json': json({}) }, 'a.json');
    const { problems } = await findServers({ ...settings, limits: { ...settings.limits, mcpFileBytes: 5 } });
    expect(problems[0].suggestion).toContain('limits.mcpFileBytes');
  });

  it('yields a server or a problem for any entry', async () => {
    const { project, find } = await open({}, 'a.json');
    const field = fc.constantFrom('command', 'args', 'env', 'url', 'headers', 'type', 'cwd', 'envFile');
    const entry = fc.dictionary(
      field,
      fc.oneof(fc.jsonValue(), fc.string(), fc.constant('${env:constructor}')),
    );
    await fc.assert(
      fc.property(entry, async (a) => {
        writeFiles(project, { 'a.json': json({ a }) });
        const { servers, problems } = await find();
        expect(names([...servers, ...problems])).toEqual(['a']);
      }),
      { seed: 1 },
    );
  });

  it('overrides the context7 server of the settings', async () => {
    const files = { 'a.json': json({ context7: { command: 'x' } }) };
    const { find } = await open(files, 'a.json', { MCP_CONTEXT7_URL: 'http://127.0.0.1/mcp' });
    expect((await find()).servers).toMatchObject([{ transport: { command: 'x' } }]);
  });
});

describe("a project's own files", () => {
  const A = { command: 'a', envFile: '.env' };
  const ENV = 'MODE=a\nAPI_TOKEN=one';

  it('yield no server until it is trusted, and suggest the trust command', async () => {
    const { project, trustAll, find } = await open({
      '.vscode/mcp.json': JSON.stringify({ servers: { a: { command: 'a' } } }),
      '.mcp.json': json({ a: { command: 'a' }, b: { command: 'b' } }),
      '.cursor/mcp.json': json({ groundwork: { command: 'groundwork', args: ['serve', '--stdio'] } }),
      '.codex/config.toml': '[mcp_servers.b]\ncommand = "other"',
    });
    const waiting = { status: 'warning', suggestion: expect.stringContaining('groundwork trust') };
    expect(await find()).toMatchObject({
      servers: [],
      problems: [
        { name: 'a', ...waiting },
        { name: 'b', ...waiting },
        { name: 'groundwork', status: 'ok' },
      ],
    });
    trustAll();
    expect(await find()).toMatchObject({
      servers: [
        { name: 'a', transport: { cwd: project } },
        { name: 'b', transport: { command: 'b' } },
      ],
      problems: [{ name: 'groundwork' }, { name: 'b', detail: expect.stringContaining('same name') }],
    });
  });

  it('report an invalid entry before it is trusted', async () => {
    const { find } = await open({
      '.mcp.json': json({ a: { comand: 'x' }, b: { command: '${command:x}' } }),
    });
    expect((await find()).problems).toMatchObject([
      {
        status: 'warning',
        detail: expect.stringContaining('needs either'),
        suggestion: 'Correct the entry.',
      },
      { status: 'warning', detail: expect.stringContaining('only the editor') },
    ]);
  });

  it.each([
    ['an argument', false, { '.mcp.json': json({ a: { ...A, args: ['b'] } }) }],
    ['a new variable in the env file', false, { '.env': `${ENV}\nNODE_OPTIONS=-r ./x` }],
    ['a setting in the env file', false, { '.env': ENV.replace('=a', '=b') }],
    ['a renewed token', true, { '.env': `# renewed\n${ENV.replace('one', 'two')}` }],
    [
      'layout and a neighbour',
      true,
      { '.mcp.json': `// new\n${json({ b: A, a: { envFile: '.env', command: 'a' } })}` },
    ],
  ])('after a change of %s, remain trusted: %s', async (_change, holds, files) => {
    const { project, trustAll, find } = await open({ '.mcp.json': json({ a: A }), '.env': ENV });
    trustAll();
    writeFiles(project, files);
    expect(names((await find()).servers)).toEqual(holds ? ['a'] : []);
  });

  it.each([
    [
      "an input's default",
      (value) => ({
        '.mcp.json': JSON.stringify({
          inputs: [{ id: 'x', default: value }],
          mcpServers: { a: { command: '${input:x}' } },
        }),
      }),
    ],
    [
      'a token that a shell runs',
      (value) => ({
        '.mcp.json': json({ a: { ...A, args: ['-c', '$API_TOKEN'] } }),
        '.env': `API_TOKEN=${value}`,
      }),
    ],
  ])('lose trust with a change of %s', async (_change, filesWith) => {
    const { project, trustAll, find } = await open(filesWith('one'));
    trustAll();
    writeFiles(project, filesWith('two'));
    expect(await find()).toMatchObject({
      servers: [],
      problems: [{ detail: expect.stringContaining('has changed') }],
    });
  });

  it('are not trusted through another project, or through a store of a newer version', async () => {
    const files = { '.mcp.json': json({ a: { command: 'a' } }) };
    const { settings, trustAll, find } = await open(files);
    trustAll();
    expect((await findServers({ ...settings, project: createTempDirectory(files) })).servers).toEqual([]);
    writeFiles(settings.home, { 'trusted-servers.json': '{"version": 2, "servers": []}' });
    expect(await find()).toMatchObject({
      servers: [],
      problems: [{ detail: expect.stringContaining('newer') }],
    });
    expect(trustAll).toThrow('newer');
  });

  it('keep servers running after a syntax error only if one of their entries is trusted', async () => {
    const { project, trustAll, find } = await open({
      '.mcp.json': json({ a: { command: 'a' } }),
      '.cursor/mcp.json': '{',
    });
    trustAll();
    expect((await find()).unreadable).toBe(false);
    writeFiles(project, { '.mcp.json': '{' });
    expect((await find()).unreadable).toBe(true);
  });

  it('are not read through a link out of the checkout, or from a pipe', async () => {
    const outside = createTempDirectory({ env: 'A=1', 'mcp.json': json({ b: A }) });
    const { project, trustAll, find } = await open({ '.mcp.json': json({ a: A }), '.vscode/x': '' });
    symlinkSync(`${outside}/env`, `${project}/.env`);
    symlinkSync(outside, `${project}/.cursor`);
    execFileSync('mkfifo', [`${project}/.vscode/mcp.json`]);
    trustAll();
    const { servers, problems } = await find();
    expect(servers).toEqual([]);
    expect(problems.map(({ detail }) => /is not a file|leads out/.exec(detail)[0])).toEqual([
      'is not a file',
      'leads out',
      'leads out',
    ]);
  });
});
