import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { ConfigFile } from '@groundwork/config';
import { createTempDirectory, getStubbedPath } from '@groundwork/testing';
import { Sandbox } from './sandbox';
import { seatbelt } from './seatbelt';

const HOME = createTempDirectory({
  'secret.txt': 'secret',
  'state/token': 'token',
  'runtime/lib.txt': 'library',
});
const createSandbox = (sandbox = {}, variables = {}) =>
  new Sandbox({
    home: `${HOME}/state`,
    variables: { PATH: getStubbedPath(), HOME, API_KEY: 'key', ...variables },
    sandbox: ConfigFile.parse({ sandbox }).sandbox,
  });
const runNode = (script, { limits, ...options } = {}) =>
  createSandbox(limits).run({
    command: [process.execPath, '-e', script],
    directory: createTempDirectory(),
    ...options,
    readable: [process.execPath, path.resolve(process.execPath, '../../lib'), ...(options.readable ?? [])],
  });
/** Evaluates `expressions` in the sandbox, and returns whether each one threw. */
async function evaluateThrows(expressions, options) {
  const wrappedExpressions = expressions.map(
    (expression) => `(() => { try { ${expression}; return false } catch { return true } })()`,
  );
  const { stdout, stderr } = await runNode(`console.log(JSON.stringify([${wrappedExpressions}]))`, options);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

it('exposes a runtime under HOME, and nothing else of HOME or the state directory', async () => {
  const reads = ['runtime/lib.txt', 'secret.txt', 'state/token'].map(
    (f) => `fs.readFileSync('${HOME}/${f}')`,
  );
  expect(await evaluateThrows(reads, { readable: [`${HOME}/runtime`, HOME] })).toEqual([false, true, true]);
});

it('inherits no environment variable', async () => {
  const { stdout } = await runNode('console.log(JSON.stringify(process.env))', { env: { GIVEN: '1' } });
  expect(JSON.parse(stdout).GIVEN).toBe('1');
  expect(String(stdout)).not.toMatch(new RegExp(`API_KEY|${HOME}`));
});

it('allows writes in the working directory, but not to .git, a locked file or a read-only path', async () => {
  const directory = createTempDirectory({ '.git/config': '', 'test/unit/a.js': 'locked' });
  const expressions = [
    "fs.writeFileSync('test/unit/new.txt', '')",
    "fs.writeFileSync('.git/config', 'x')",
    "fs.renameSync('.git', 'aside')",
    "fs.writeFileSync('test/unit/a.js', '')",
    "fs.rmSync('test/unit/a.js')",
    "fs.renameSync('test', 'aside')",
    "fs.linkSync('test/unit/a.js', 'alias')",
    `fs.writeFileSync('${HOME}/runtime/lib.txt', '')`,
  ];
  const options = { directory, locked: ['test/unit/a.js'], readable: [`${HOME}/runtime`] };
  expect(await evaluateThrows(expressions, options)).toEqual([
    false,
    ...expressions.slice(1).map(() => true),
  ]);
  expect(readFileSync(`${directory}/test/unit/a.js`, 'utf8')).toBe('locked');
  expect(existsSync(`${directory}/test/unit/new.txt`)).toBe(true);
});

it.each(['port', 'socket'])("cannot reach a server on the host's %s", async (kind) => {
  const server = createServer((socket) => socket.end());
  await once(server.listen(kind === 'port' ? { host: '127.0.0.1', port: 0 } : `${HOME}/s`), 'listening');
  const address = JSON.stringify(
    kind === 'port' ? { host: '127.0.0.1', port: server.address().port } : `${HOME}/s`,
  );
  const script = `net.connect(${address}, () => console.log('reached')).on('error', () => console.log('refused'))`;
  expect(String((await runNode(script)).stdout)).toBe('refused\n');
  expect(String((await runNode(script, { limits: { enabled: false } })).stdout)).toBe('reached\n');
  server.close();
});

const KEEP_ALIVE = 'setInterval(() => {}, 1000)';
it.each([
  ['timeoutSeconds', 0.3, 'for (;;);'],
  ['memoryBytes', 100e6, `globalThis.held = Buffer.alloc(200e6, 1); ${KEEP_ALIVE}`],
  ['outputBytes', 1000, `console.log('x'.repeat(2000)); ${KEEP_ALIVE}`],
  ['processes', 6, `for (let i = 0; i < 8; i++) child_process.spawn('cat')`],
])('stops at %s', async (limit, value, script) => {
  const { exitCode, exceeded } = await runNode(script, { limits: { [limit]: value } });
  expect([exitCode, exceeded]).toEqual([undefined, expect.stringContaining(`sandbox.${limit}`)]);
});

it.each([
  ['large files', "for (let i = 0; i < 3; i++) fs.writeFileSync('f' + i, crypto.randomBytes(40_000))"],
  ['empty files', "for (let i = 0; i < 15; i++) fs.writeFileSync(fs.mkdtempSync('/tmp/a') + '/f', '')"],
])('stops when %s add up to diskBytes', async (_kind, script) => {
  const limits = { diskBytes: 100_000 };
  expect((await runNode(`${script}; ${KEEP_ALIVE}`, { limits })).exceeded).toContain('sandbox.diskBytes');
});

it("has a passwd entry, which libraries expect, and none of the host's users", async () => {
  const script =
    "console.log(os.userInfo().username, fs.readFileSync('/etc/passwd', 'utf8').trim().includes('\\n'))";
  expect(String((await runNode(script)).stdout)).toBe('sandbox false\n');
});

it('limits the size of a file', async () => {
  const writes = [1000, 100_000].map((size) => `fs.writeFileSync('f', Buffer.alloc(${size}))`);
  expect(await evaluateThrows(writes, { limits: { fileBytes: 10_000 } })).toEqual([false, true]);
});

it('stops on abort', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onOutput: () => controller.abort(new Error('Stopped')) };
  await expect(runNode(`console.log(1); ${KEEP_ALIVE}`, options)).rejects.toThrow('Stopped');
});

it('refuses to run without a sandbox, unless a user has turned it off', async () => {
  const envWithoutSandbox = { PATH: createTempDirectory() };
  const command = { command: ['touch', 'ran'], directory: createTempDirectory() };
  await expect(createSandbox({}, envWithoutSandbox).run(command)).rejects.toMatchObject({
    code: 'NOT_CONFIGURED',
    suggestion: expect.stringContaining('apt install bubblewrap'),
  });
  expect(existsSync(`${command.directory}/ran`)).toBe(false);
  await createSandbox({ enabled: false }, envWithoutSandbox).run(command);
  expect(existsSync(`${command.directory}/ran`)).toBe(true);

  const checks = [
    createSandbox(),
    createSandbox({}, envWithoutSandbox),
    createSandbox({ enabled: false }),
  ].map((s) => s.checkHealth());
  expect((await Promise.all(checks)).map(({ status }) => status)).toEqual(['ok', 'warning', 'warning']);
});

it('passes paths to the macOS profile as parameters, and allows no network', () => {
  const directory = '/a") (allow default';
  const args = seatbelt.wrap({
    directory,
    tempDirectory: '/t',
    locked: [`${directory}/x`],
    readable: [],
    hidden: [],
  });
  expect(args.at(-1)).toContain('(deny default');
  expect(args.at(-1)).not.toMatch(/allow default|network/);
  expect(args.filter((arg) => arg.endsWith(`=${directory}/x`))).toHaveLength(1);
});
