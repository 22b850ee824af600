import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { loadManifests } from '@groundwork/registry';
import {
  BIN,
  CliHarness,
  createTempDirectory,
  getAppBundle,
  RunningProcess,
  startNats,
  WORKSPACE,
} from '@groundwork/testing';

const SERVICES = (await loadManifests()).map(({ name }) => name);
/** Makes a process print the paths of its loaded chunks when it exits. */
const LIST_CHUNKS = `data:text/javascript,import { createRequire } from 'node:module';
  process.on('exit', () => console.log(JSON.stringify(Object.keys(createRequire(process.argv[1]).cache))));`;

const processes = [];
let nats;
beforeAll(async () => (nats = await startNats()));
afterEach(() => Promise.all(processes.splice(0).map((child) => child.stop('SIGKILL'))));
afterAll(() => nats.stop());

function startApp(app, args, { project, env }, nodeArgs = []) {
  const child = new RunningProcess(process.execPath, [...nodeArgs, getAppBundle(app), ...args], {
    cwd: project,
    env,
  });
  processes.push(child);
  return child;
}

it('has one app for each service, the gateway and the CLI', () => {
  expect(readdirSync(path.join(WORKSPACE, 'apps')).sort()).toEqual([...SERVICES, 'cli', 'gateway'].sort());
});

it.each(SERVICES)(
  '%s handles calls, loads no front end or other server, and exits on SIGTERM',
  async (name) => {
    const harness = new CliHarness({}, { NATS_URL: nats.url, TMPDIR: createTempDirectory() });
    // Each app must accept the sections of the other services.
    harness.configure({ github: {}, research: {} });
    const app = startApp(name, ['--internal-port', '0'], harness, ['--import', LIST_CHUNKS]);
    await app.printed(/Answering calls/);

    const { checks } = JSON.parse((await harness.run(['health', '--json'])).stdout).data;
    const serviceChecks = checks.filter(({ component }) => component === name);
    expect(serviceChecks).not.toEqual([]);
    expect(serviceChecks).not.toContainEqual(expect.objectContaining({ name: 'service', status: 'failed' }));

    const { exitCode, stdout } = await app.stop();
    expect(exitCode).toBe(0);
    const code = JSON.parse(stdout)
      .map((file) => readFileSync(file, 'utf8'))
      .join('\n');
    // The bundle keeps the names of classes and functions.
    const moduleNames = SERVICES.map((service) => `${service.replaceAll('-', '')}Module`);
    const loadedNames = [...moduleNames, 'Catalog', 'createProgram', 'runGateway'].filter((symbol) =>
      new RegExp(`\\b(class |function |\`)${symbol}\\b`, symbol.endsWith('Module') ? 'i' : '').test(code),
    );
    expect(loadedNames).toEqual([`${name.replaceAll('-', '')}Module`]);
  },
);

it('gateway hosts the services without NATS, and prints a connect command for the CLI', async () => {
  const harness = new CliHarness(
    { 'processes/rollback.md': '# Rollback\n' },
    { GROUNDWORK_TOKEN: 't'.repeat(40) },
  );
  const app = startApp('gateway', ['--port', '0'], harness);
  const url = await app.printed(/serving MCP at (\S+)\n/);
  expect((await harness.run(['process', 'get', 'rollback', '--url', url])).stdout).toContain('Rollback');
  expect(await app.stop()).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(`${BIN} connect`) });
});

it.each([
  ['process-docs', [], 1],
  ['process-docs', ['--config', 'absent.yaml'], 1],
  ['process-docs', ['--internal-port', '70000'], 2],
  ['gateway', ['--stdio', '--port', '1'], 2],
])('%s with the flags %j fails as its CLI command does', async (name, flags, exitCode) => {
  const harness = new CliHarness();
  const { stderr } = await harness.run([...(name === 'gateway' ? ['serve'] : ['service', name]), ...flags]);
  expect(await startApp(name, flags, harness).finished).toMatchObject({ exitCode, stderr });
});

it('enables the compile cache', async () => {
  const TMPDIR = createTempDirectory();
  await startApp('process-docs', ['--help'], new CliHarness({}, { TMPDIR })).succeeded();
  expect(readdirSync(path.join(TMPDIR, 'node-compile-cache'), { recursive: true }).length).toBeGreaterThan(1);
});
