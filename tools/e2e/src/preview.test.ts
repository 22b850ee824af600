import { realpathSync } from 'node:fs';
import { CliHarness, createTempDirectory, writeFiles } from '@groundwork/testing';

const createServerSource = (port, body = '"ok"') =>
  `require('node:http').createServer((_, response) => response.end(${body})).listen(${port});`;
let groundwork;

beforeEach(() => (groundwork = new CliHarness()));
afterEach(() => groundwork.stopAll());

async function createProject(scripts, files = {}) {
  const template = createTempDirectory({ 'package.json': JSON.stringify({ scripts }), ...files });
  await groundwork.run(['project', 'create', 'demo', '--template', template]);
}
const PREVIEW = ['project', 'preview', 'demo'];
const fetchPage = async (preview) => (await fetch(await preview.printed(/demo is at (\S+)\n/))).text();

it('runs prestart first, also through npm', async () => {
  await createProject(
    { build: 'echo built > page.txt', prestart: 'npm run build # compile', start: 'node server.js' },
    { 'server.js': createServerSource('process.env.PORT', 'require("node:fs").readFileSync("page.txt")') },
  );
  expect(await fetchPage(groundwork.start(PREVIEW))).toBe('built\n');
});

it('does not start the server after a failed prestart', async () => {
  await createProject({ prestart: 'echo Build failed; exit 3', start: 'echo one; echo Started' });
  const { exitCode, stderr } = await groundwork.run(PREVIEW);
  expect(stderr).toMatch(/Nothing is listening on PORT.*exit code 3\.\s+Build failed/);
  expect([exitCode, stderr.includes('Started')]).toEqual([1, false]);
});

(process.platform === 'linux' ? it : it.skip)('names the port of a server that ignores PORT', async () => {
  await createProject(
    { start: 'node server.js' },
    { 'server.js': `${createServerSource(5173)} console.log('Ready');` },
  );
  const { exitCode, stderr } = await groundwork.run(PREVIEW);
  expect(stderr).toMatch(/BUILD_FAILED/);
  expect(stderr).toMatch(/Nothing is listening on PORT[^]*Ready[^]*port 5173 instead[^]*--port \$PORT/);
  expect(exitCode).toBe(1);
});

it('tells the user early about a slow server, and still serves it', async () => {
  // With no sandbox, the server can see the file that releases it.
  const latchDirectory = realpathSync(createTempDirectory());
  groundwork.configure({ sandbox: { enabled: false } });
  await createProject(
    { start: `until [ -e '${latchDirectory}/open' ]; do sleep 0.1; done; node server.js` },
    { 'server.js': createServerSource('process.env.PORT, "127.0.0.1"') },
  );
  const preview = groundwork.start(PREVIEW);
  await preview.printed(/(Nothing is listening on PORT \(\d+\) yet)/);
  writeFiles(latchDirectory, { open: '' });
  expect(await fetchPage(preview)).toBe('ok');
});

it('stops a server that never listens at sandbox.timeoutSeconds', async () => {
  await createProject({ start: 'node -e "setInterval(() => {}, 1000)"' });
  const { exitCode, stderr } = await groundwork.configure({ sandbox: { timeoutSeconds: 3 } }).run(PREVIEW);
  expect(stderr).toMatch(/Nothing is listening on PORT.*sandbox.timeoutSeconds/);
  expect(exitCode).toBe(1);
});
