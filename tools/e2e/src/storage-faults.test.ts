import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, truncateSync, watch, writeFileSync } from 'node:fs';
import path from 'node:path';
import { loadSettings } from '@groundwork/config';
import { loadManifests } from '@groundwork/registry';
import { Store } from '@groundwork/store';
import { createLogger } from '@groundwork/telemetry';
import {
  BIN,
  CliHarness,
  connectClient,
  createTempDirectory,
  getTestExecutable,
  RunningProcess,
  startNats,
  waitUntil,
} from '@groundwork/testing';

const PROJECT_FILES = {
  'processes/rollback.md': '# Roll back a release\n\n1. Stop the rollout.\n',
  'src/invoice.js': 'export function computeInvoiceTotal(lines) {\n  return lines.length;\n}\n',
};
const START_DISCOVERY = ['discovery', 'start', '--company', 'Example', '--description', 'Slow orders'];

let groundwork, storeFile, client, nats;
beforeEach(() => {
  groundwork = new CliHarness(PROJECT_FILES, { PROCESS_DIR: 'processes' }).configure({
    environment: { capabilities: [] },
  });
  storeFile = path.join(groundwork.stateDirectory, 'store/discovery-enricher.sqlite');
  client = nats = undefined;
});
afterEach(async () => {
  await client?.close();
  await groundwork.stopAll();
  await nats?.stop();
});

const runJson = async (...args) => JSON.parse((await groundwork.run([...args, '--json'])).stdout);
const callTool = async (name, args = {}) =>
  (await client.callTool({ name, arguments: args })).structuredContent;
const startDiscovery = (company) => callTool('start_discovery', { company, description: 'Slow orders' });

async function storeRandomBlob(size) {
  const settings = await loadSettings(
    {},
    { GROUNDWORK_HOME: groundwork.stateDirectory },
    groundwork.project,
    await loadManifests(),
  );
  const store = new Store('sample', settings, createLogger('silent'));
  await store.blobs('bundles').put('large', 'ada', randomBytes(size));
  await store.close();
}

it('names a store that is truncated to half, fails doctor, and recovers it by restore', async () => {
  await groundwork.run(START_DISCOVERY);
  await groundwork.run(['backup', 'backup.gz']);
  truncateSync(storeFile, statSync(storeFile).size / 2);

  const corrupt = expect.stringContaining(`${storeFile} is corrupt`);
  expect((await runJson('discovery', 'list')).error).toMatchObject({
    code: 'STORAGE_FAILED',
    message: corrupt,
  });
  expect(await groundwork.run(['doctor'])).toMatchObject({ exitCode: 1, stdout: corrupt });
  expect((await runJson('call', 'get_health')).data.checks).toContainEqual(
    expect.objectContaining({ name: 'store', status: 'failed', detail: corrupt }),
  );
  expect(await groundwork.run(['backup', 'partial.gz'])).toMatchObject({ exitCode: 1, stderr: corrupt });
  expect(await groundwork.run(['restore', 'backup.gz', '--overwrite'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`moved to ${storeFile}.corrupt-`),
  });
  expect((await runJson('discovery', 'list')).data.total).toBe(1);
});

it.each(['SIGINT', 'SIGKILL'])('leaves no file under the name of a backup that gets %s', async (signal) => {
  await storeRandomBlob(30_000_000);
  const directory = createTempDirectory();
  const backup = groundwork.start(['backup', path.join(directory, 'backup.gz')]);
  const watcher = watch(directory, () => {
    watcher.close();
    backup.child.kill(signal);
  });
  expect((await backup.finished).exitCode).toBe(signal === 'SIGINT' ? 130 : null);
  expect(readdirSync(directory)).toEqual(signal === 'SIGINT' ? [] : [expect.stringContaining('partial')]);
});

it('loses no acknowledged write or audit event to kill -9, even if the write-ahead log is then corrupt', async () => {
  const gateway = await groundwork.serve();
  client = await connectClient('2.x', gateway);
  for (const company of ['One', 'Two', 'Three']) await startDiscovery(company);
  await callTool('list_discoveries');
  await gateway.program.stop('SIGKILL');
  writeFileSync(`${storeFile}-wal`, readFileSync(`${storeFile}-wal`).fill(0xff, 100, 200));
  expect((await runJson('audit', '--event', 'command_completed')).data.total).toBe(4);
  expect((await runJson('discovery', 'list')).data.total).toBe(3);
});

it('reports that NATS restarted with empty storage, and keeps writing', async () => {
  nats = await startNats();
  groundwork.env.NATS_URL = nats.url;
  await groundwork.startService('discovery-enricher');
  client = await connectClient('2.x', await groundwork.serve());
  await startDiscovery('One');
  await groundwork.run(['backup', 'backup.gz']);
  await nats.stop();
  nats = await startNats('-p', new URL(nats.url).port);

  const listLosses = async () =>
    (await callTool('get_health')).data.checks
      .filter(({ detail }) => detail.includes('NATS lost'))
      .map(({ component, name }) => `${component} ${name}`);
  await waitUntil(async () =>
    expect(await listLosses()).toEqual(['discovery-enricher store', 'groundwork audit']),
  );
  expect((await startDiscovery('Two')).success).toBe(true);
  await groundwork.run(['restore', 'backup.gz']);
  expect(await listLosses()).toEqual(['groundwork audit']);
  expect((await callTool('list_discoveries')).data.total).toBe(2);
});

(process.platform === 'linux' ? describe : describe.skip)('on a real file system', () => {
  /** Runs the command in a mount namespace, after the shell command `setUp`. */
  function runWithMounts(mounts, setUp, args) {
    const command = ['sh', '-c', `${setUp}; exec "$@"`, 'sh', process.execPath, BIN, ...args, '--json'];
    return new RunningProcess(getTestExecutable('bwrap'), ['--dev-bind', '/', '/', ...mounts, ...command], {
      cwd: groundwork.project,
      env: groundwork.env,
    }).finished.then(({ exitCode, stdout }) => ({ exitCode, ...JSON.parse(stdout) }));
  }

  /** The state directory is a copy on a tmpfs that has `freeBytes` left. */
  function runOnFullDisk(args, freeBytes = 0) {
    const [state, original] = [groundwork.stateDirectory, createTempDirectory()];
    return runWithMounts(
      ['--bind', state, original, '--size', '4000000', '--tmpfs', state],
      `cp -R ${original}/. ${state}; cat /dev/zero > ${state}/filler; truncate -s -${freeBytes} ${state}/filler`,
      args,
    );
  }

  const runReadOnly = (args) =>
    runWithMounts(['--ro-bind', groundwork.stateDirectory, groundwork.stateDirectory], 'true', args);
  const expectFailure = (reason) => ({ code: 'STORAGE_FAILED', message: expect.stringContaining(reason) });

  describe.each([
    ['the disk is full', runOnFullDisk],
    ['the file system is read-only', runReadOnly],
  ])('where %s', (reason, run) => {
    it.each([false, true])('search and research answer (indexed before: %s)', async (isIndexed) => {
      const commands = [
        ['process', 'search', 'rollout'],
        ['research', 'computeInvoiceTotal'],
      ];
      if (isIndexed) for (const command of commands) await groundwork.run(command);
      expect((await run(commands[0])).data.results).toMatchObject([{ name: 'rollback' }]);
      expect(JSON.stringify((await run(commands[1])).data.evidence)).toContain('src/invoice.js');
    });

    it('a write and doctor name the cause, and backup and audit still read', async () => {
      await groundwork.run(START_DISCOVERY);
      expect((await run(START_DISCOVERY)).error).toMatchObject(expectFailure(reason));
      expect((await run(['project', 'create', 'demo'])).error).toMatchObject(expectFailure(reason));
      const doctor = await run(['doctor']);
      expect(doctor.exitCode).toBe(1);
      expect(doctor.data.checks).toContainEqual(
        expect.objectContaining({
          name: 'state directory',
          status: 'failed',
          detail: expect.stringContaining(reason),
        }),
      );
      expect((await run(['backup', 'backup.gz'])).data.items).toEqual({ 'discovery-enricher': 1 });
      expect((await run(['audit', '--tool', 'start_discovery'])).data.total).toBe(2);
      expect((await run(['restore', 'backup.gz'])).error).toMatchObject(expectFailure(reason));
    });
  });

  it('names a disk that fills during a backup or a restore', async () => {
    await storeRandomBlob(1_000_000);
    const directory = createTempDirectory();
    const backup = await runWithMounts(['--size', '200000', '--tmpfs', directory], 'true', [
      'backup',
      `${directory}/backup.gz`,
    ]);
    expect(backup.error).toMatchObject(expectFailure('the disk is full'));

    const { file } = (await runJson('backup', 'backup.gz')).data;
    groundwork = new CliHarness().configure({});
    expect((await runOnFullDisk(['restore', file], 500_000)).error).toMatchObject(
      expectFailure('the disk is full'),
    );
  });

  it.each([20_000, 60_000, 100_000, 130_000])(
    'names a disk that fills while a PoC is created (%d bytes free)',
    async (freeBytes) => {
      expect((await runOnFullDisk(['project', 'create', 'demo'], freeBytes)).error).toMatchObject(
        expectFailure('the disk is full'),
      );
    },
  );

  it('stores each audit event once after a write that stopped in the middle of a batch', async () => {
    const gateway = await groundwork.serve();
    client = await connectClient('2.x', gateway);
    const setFileSizeLimit = (bytes) =>
      execFileSync('prlimit', [`--pid=${gateway.program.child.pid}`, `--fsize=${bytes}:`]);
    setFileSizeLimit(0);
    for (let count = 0; count < 10; count++) await callTool('search_tools', { query: 'x' });
    setFileSizeLimit(700);
    expect((await startDiscovery('One')).error).toMatchObject(expectFailure('file size limit'));
    setFileSizeLimit('unlimited');
    expect((await callTool('read_audit', { tool: 'search_tools' })).data.total).toBe(10);
  });
});
