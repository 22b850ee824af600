import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { loadSettings } from '@groundwork/config';
import { loadManifests } from '@groundwork/registry';
import { CliHarness, runGitSync, startNats } from '@groundwork/testing';
import { parse } from 'yaml';

// Groundwork 0.1.0 wrote these files. Never regenerate them with a later version.
const FIXTURE = fileURLToPath(new URL('fixtures/release-0.1.0', import.meta.url));
const BACKUP = path.join(FIXTURE, 'backup.jsonl.gz');

const readBackupLines = (file) => gunzipSync(readFileSync(file)).toString().split('\n').sort();

function installReleasedState() {
  const groundwork = new CliHarness();
  cpSync(path.join(FIXTURE, 'state'), groundwork.stateDirectory, { recursive: true });
  return groundwork;
}

async function runForData(groundwork, ...args) {
  const { stdout } = await groundwork.start([...args, '--json']).succeeded();
  return JSON.parse(stdout).data;
}

async function expectSameBackup(groundwork) {
  const { file } = await runForData(groundwork, 'backup', 'new.gz');
  expect(readBackupLines(file)).toEqual(readBackupLines(BACKUP));
}

async function expectReleasedItems(groundwork) {
  await expectSameBackup(groundwork);
  expect((await runForData(groundwork, 'discovery', 'list')).total).toBe(2);
  expect(JSON.stringify(await runForData(groundwork, 'discovery', 'get', 'example-cafe-83b83c'))).toContain(
    'Orders are lost\u2028between shifts \u2029and sites 📦',
  );
  const project = await runForData(groundwork, 'project', 'status', 'demo');
  expect(project).toMatchObject({
    commit: '70eed79ce27eac59e910dbd074702c0e19257fc8',
    iterations: [{ status: 'failing' }, { status: 'passing' }],
    locked: ['test/add.test.js', 'test/health.test.js'],
    run: { status: 'paused' },
  });
  expect(runGitSync(project.path, ['log', '--format=%s'])).toMatch(/^Fix the sum\nAdd a failing test\n/);
  expect(readFileSync(path.join(project.path, 'src/add.js'), 'utf8')).toContain('a + b');
}

it('opens the store', () => expectReleasedItems(installReleasedState()));

it('restores the backup to SQLite', async () => {
  const groundwork = new CliHarness();
  expect(await runForData(groundwork, 'restore', BACKUP)).toMatchObject({ added: 5 });
  await expectReleasedItems(groundwork);
});

it('finds the backup identical to the store', async () => {
  expect(await runForData(installReleasedState(), 'restore', BACKUP)).toEqual({
    added: 0,
    overwritten: 0,
    kept: 0,
    identical: 5,
  });
});

it('restores the backup to JetStream', async () => {
  const nats = await startNats();
  try {
    const groundwork = new CliHarness({}, { NATS_URL: nats.url });
    await runForData(groundwork, 'restore', BACKUP);
    await expectSameBackup(groundwork);
  } finally {
    await nats.stop();
  }
});

it('reads every audit event', async () => {
  const lines = readFileSync(path.join(FIXTURE, 'state/audit/2027-01-08.0001.jsonl'), 'utf8').split('\n');
  const expected = lines.filter(Boolean).map((line) => {
    const { v: _version, ...event } = JSON.parse(line);
    return event;
  });
  const { events, message } = await runForData(installReleasedState(), 'audit', '--since', '2027-01-01');
  expect(events).toHaveLength(19);
  expect(events).toEqual(expect.arrayContaining(expected));
  expect(message).toBeUndefined();
});

it('reads every section of config.yaml', async () => {
  const { stateDirectory } = installReleasedState();
  const text = readFileSync(path.join(stateDirectory, 'config.yaml'), 'utf8');
  const { version: _version, handbooks: _handbooks, signIn: _signIn, ...sections } = parse(text);
  const env = { GROUNDWORK_HOME: stateDirectory };
  expect(await loadSettings({}, env, process.cwd(), await loadManifests())).toMatchObject(sections);
});
