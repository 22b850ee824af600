import { appendFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { createRequestContext } from '@groundwork/calls';
import { loadSettings } from '@groundwork/config';
import { defineService, readAudit } from '@groundwork/contracts';
import { createLogger } from '@groundwork/telemetry';
import { createTempDirectory, type NatsServer, startNats, waitUntil, writeFiles } from '@groundwork/testing';
import { AuditLog } from './audit-log';

const ADA = createRequestContext({ id: 'a', name: 'Ada@example.com', local: false }, 'mcp');
const BOT = createRequestContext({ id: 'b', local: true }, 'cli');
const DEPLOY = { name: 'deploy_project', audit: { before: 'deploy_started' } } as never;

const auditLogs: AuditLog[] = [];
let nats: NatsServer | undefined;
afterEach(async () => {
  await Promise.all(auditLogs.splice(0).map((auditLog) => auditLog.close()));
  await nats?.stop();
  nats = undefined;
});

async function openAuditLog(env: Record<string, string>, writer = 'gateway') {
  const auditLog = new AuditLog(writer, await loadSettings({}, env), createLogger('silent'));
  auditLogs.push(auditLog);
  return auditLog;
}
const queryEvents = (auditLog: AuditLog, filter = {}) =>
  auditLog.query(readAudit.input.parse(filter), new AbortController().signal);
const createCallRecord = (name: string, origin = ADA, outcome = 'success', durationMs = 10) =>
  ({ name, origin, outcome, durationMs }) as never;

describe.each(['files', 'JetStream'])('in %s', (kind) => {
  let env: Record<string, string>;
  beforeEach(async () => {
    nats = kind === 'files' ? undefined : await startNats();
    env = { GROUNDWORK_HOME: createTempDirectory(), ...(nats && { NATS_URL: nats.url }) };
  });

  it('filters and summarises the events of several processes', async () => {
    const [gateway, service] = [await openAuditLog(env), await openAuditLog(env, 'poc-runner')];
    expect(await queryEvents(gateway)).toMatchObject({
      total: 0,
      message: expect.stringContaining('No event'),
    });
    gateway.recordOutcome(createCallRecord('research'));
    gateway.recordOutcome(createCallRecord('research', BOT, 'FORBIDDEN', 30));
    service.recordOutcome(createCallRecord('github_get'));
    await service.close();

    expect((await queryEvents(gateway)).tools).toEqual([
      { tool: 'research', calls: 2, failed: 1, callers: 2, meanMs: 20 },
      { tool: 'github_get', calls: 1, failed: 0, callers: 1, meanMs: 10 },
    ]);
    const totals = await Promise.all(
      [
        { caller: 'ada@example.com' },
        { outcome: 'forbidden' },
        { outcome: 'Failed' },
        { tool: 'git*' },
        { platform: 'cli', event: 'command_failed' },
        { traceId: ADA.traceId },
        { until: '1h' },
        { since: '2999-01-01' },
      ].map(async (filter) => (await queryEvents(gateway, filter)).total),
    );
    expect(totals).toEqual([2, 1, 1, 1, 1, 2, 0, 0]);
    await expect(queryEvents(gateway, { since: 'lately' })).rejects.toMatchObject({
      code: 'VALIDATION_ERROR',
    });
    await expect(queryEvents(gateway, { outcome: 'forbiden' })).rejects.toThrow('Did you mean "FORBIDDEN"?');
  });

  it('reads an event that holds Unicode line separators', async () => {
    const auditLog = await openAuditLog(env);
    const name = 'a\u2028b\u2029c\u0085d\re\nf';
    auditLog.recordOutcome(
      createCallRecord('research', createRequestContext({ id: 'c', name, local: false }, 'mcp')),
    );
    expect((await queryEvents(auditLog)).events).toMatchObject([{ callerName: name }]);
  });

  it('marks internal calls, and summarises them only when the query names the tool', async () => {
    const auditLog = await openAuditLog(env);
    const { health } = defineService({ name: 'sample', instructions: '', tools: [] });
    auditLog.recordOutcome({ ...createCallRecord('health'), audit: health.audit });
    auditLog.recordOutcome(createCallRecord('get_health'));
    expect(await queryEvents(auditLog)).toMatchObject({
      events: [{ tool: 'health', internal: true }, { tool: 'get_health' }],
      tools: [{ tool: 'get_health' }],
    });
    expect((await queryEvents(auditLog, { tool: 'health' })).tools).toMatchObject([{ tool: 'health' }]);
  });

  it('stores the start events of a write before the write proceeds', async () => {
    await (await openAuditLog(env)).recordInvocation(DEPLOY, ADA);
    const { events } = await queryEvents(await openAuditLog(env));
    expect(events.map(({ event }) => event)).toEqual(['command_invoked', 'deploy_started']);
  });

  it('stores every event of a burst, and returns the latest', async () => {
    const auditLog = await openAuditLog(env);
    for (let count = 1; count <= 20_000; count++)
      auditLog.recordOutcome(createCallRecord('get', ADA, 'success', count));
    const { total, events } = await queryEvents(auditLog, { limit: 2 });
    expect([total, ...events.map(({ durationMs }) => durationMs)]).toEqual([20_000, 19_999, 20_000]);
  });
});

it('rejects a write that it cannot record, and loses no event after storage recovers', async () => {
  const home = createTempDirectory({ audit: 'a file in the way' });
  const auditLog = await openAuditLog({ GROUNDWORK_HOME: home });
  auditLog.recordOutcome(createCallRecord('research'));
  await expect(auditLog.recordInvocation(DEPLOY, ADA)).rejects.toThrow(/deploy_project was not started/);
  rmSync(path.join(home, 'audit'));
  expect((await queryEvents(auditLog, { tool: 'research' })).total).toBe(1);
});

it('records no deploy_started event for a rejected deploy', async () => {
  const home = createTempDirectory({ audit: 'a file in the way' });
  const auditLog = await openAuditLog({ GROUNDWORK_HOME: home });
  await expect(auditLog.recordInvocation(DEPLOY, ADA)).rejects.toThrow(/not started/);
  rmSync(path.join(home, 'audit'));
  expect((await queryEvents(auditLog, { event: 'deploy_started' })).total).toBe(0);
});

it('rejects pending writes together while NATS is down, and recovers when NATS restarts without its data', async () => {
  nats = await startNats();
  const auditLog = await openAuditLog({ GROUNDWORK_HOME: createTempDirectory(), NATS_URL: nats.url });
  await auditLog.recordInvocation(DEPLOY, ADA);
  await nats.stop();
  const writes = await Promise.allSettled(
    Array.from({ length: 500 }, () => auditLog.recordInvocation(DEPLOY, ADA)),
  );
  expect(writes.filter(({ status }) => status === 'fulfilled')).toEqual([]);

  nats = await startNats('-p', new URL(nats.url).port);
  await waitUntil(() => auditLog.recordInvocation(DEPLOY, BOT));
  expect((await queryEvents(auditLog, { event: 'deploy_started' })).events).toMatchObject([{ caller: 'b' }]);
});

it('rotates its files, and deletes the oldest beyond the age and size limits', async () => {
  const home = createTempDirectory({ 'config.yaml': 'audit: { bytes: 20000 }' });
  writeFiles(home, { 'audit/2020-01-01.0001.jsonl': '{}\n', 'audit/notes.txt': 'mine' });
  const auditLog = await openAuditLog({ GROUNDWORK_HOME: home });
  for (let count = 0; count < 200; count++) await auditLog.recordInvocation(DEPLOY, ADA);

  const files = readdirSync(path.join(home, 'audit'));
  const sizes = files.map((name) => statSync(path.join(home, 'audit', name)).size);
  expect(files).not.toContain('2020-01-01.0001.jsonl');
  expect(files).toContain('notes.txt');
  expect(sizes.reduce((sum, size) => sum + size) / 20_000).toBeCloseTo(1, 0);
});

it('skips a truncated line and reports it', async () => {
  const env = { GROUNDWORK_HOME: createTempDirectory() };
  await (await openAuditLog(env)).recordInvocation(DEPLOY, ADA);
  const directory = path.join(env.GROUNDWORK_HOME, 'audit');
  appendFileSync(path.join(directory, readdirSync(directory).join()), '{"v":1,"ti');
  const auditLog = await openAuditLog(env);
  auditLog.recordOutcome(createCallRecord('research'));
  expect(await queryEvents(auditLog)).toMatchObject({
    total: 3,
    message: expect.stringMatching(/corrupt.*: 1\./),
  });
});
