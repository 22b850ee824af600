import { readFileSync } from 'node:fs';
import path from 'node:path';
import { SERVICES } from '@groundwork/registry';
import {
  CliHarness,
  createTempDirectory,
  isRunning,
  RunningProcess,
  serveOnLoopback,
  WORKSPACE,
} from '@groundwork/testing';

const clusters = [];
afterEach(() => Promise.all(clusters.splice(0).map((cluster) => cluster.stop())));

function startCluster(...args) {
  const cluster = new RunningProcess(
    process.execPath,
    ['--import', 'tsx', 'tools/cluster/src/main.ts', ...args],
    {
      cwd: WORKSPACE,
      env: new CliHarness().env,
    },
  );
  clusters.push(cluster);
  return cluster;
}

const extractPids = ({ stdout }) => [...new Set(stdout.match(/(?<="pid":|\| \[)\d+/g))].map(Number);

it('serves calls, prefixes log lines with the process name, and stops in reverse order on SIGINT', async () => {
  const state = createTempDirectory();
  const cluster = startCluster('--port', '0', '--state', state);
  const url = await cluster.printed(/The cluster is up at (\S+)\. [^]*NATS_URL/);
  const token = readFileSync(path.join(state, 'gateway/token'), 'utf8');
  const natsUrl = readFileSync(path.join(state, 'nats-url'), 'utf8');
  const getExitCode = async (args, env) =>
    (await new CliHarness({}, env).run(['process', 'get', 'rollback', ...args])).exitCode;
  expect(await getExitCode(['--url', url], { GROUNDWORK_TOKEN: token })).toBe(0);
  expect(await getExitCode([], { NATS_URL: natsUrl })).toBe(0);
  expect(await getExitCode([], { NATS_URL: new URL(natsUrl).host })).toBe(1);

  const { exitCode, stdout } = await cluster.stop('SIGINT');
  const exitedNames = stdout.match(/^\S+(?= +\| Exited with)/gm);
  expect([exitCode, exitedNames[0], exitedNames.length, exitedNames.at(-1)]).toEqual([
    0,
    'gateway',
    Object.keys(SERVICES).length + 2,
    'nats',
  ]);
  expect(stdout).toMatch(/^process-docs-1 +\| .*Answering calls/m);
  expect(stdout).not.toContain(new URL(natsUrl).password);
  expect(extractPids(cluster).map(isRunning)).toEqual(exitedNames.map(() => false));
});

it('reports a port that is in use, and leaves no process running', async () => {
  const portHolder = await serveOnLoopback((_request, response) => response.end());
  const cluster = startCluster('--port', new URL(portHolder.url).port, '--state', createTempDirectory());
  const finished = await cluster.finished;
  portHolder.stop();
  expect(finished).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('gateway did not start') });
  expect(new Set(extractPids(cluster).map(isRunning))).toEqual(new Set([false]));
});

it('exits with code 0 on a SIGINT during gateway start-up', async () => {
  const cluster = startCluster('--port', '0', '--state', createTempDirectory());
  cluster.child.stdout.on('data', (text) => text.includes('serving MCP at') && cluster.child.kill('SIGINT'));
  const { exitCode, stdout } = await cluster.finished;
  expect([exitCode, stdout.match(/^gateway +\| Exited with (.*)/m)[1]]).toEqual([0, '0']);
});
