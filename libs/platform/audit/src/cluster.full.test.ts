import { createRequestContext } from '@groundwork/calls';
import { loadSettings } from '@groundwork/config';
import { readAudit } from '@groundwork/contracts';
import { createLogger } from '@groundwork/telemetry';
import { cleanUpAfterEach, createTempDirectory, startNatsCluster, waitUntil } from '@groundwork/testing';
import { connect } from 'nats';
import { AuditLog } from './audit-log';

const ADA = createRequestContext({ id: 'ada', local: false }, 'mcp');
const WRITE = { name: 'create_project' };
const cleanUp = cleanUpAfterEach();

async function openAuditLogOnCluster(...options) {
  const cluster = await startNatsCluster(...options);
  cleanUp(() => cluster.stop());
  const settings = await loadSettings({}, { GROUNDWORK_HOME: createTempDirectory(), NATS_URL: cluster.url });
  const auditLog = new AuditLog('gateway', settings, createLogger('silent'));
  const observer = await connect({ servers: cluster.url.split(','), maxReconnectAttempts: -1 });
  cleanUp(() => Promise.all([auditLog.close(), observer.close()]));
  await auditLog.recordInvocation(WRITE, ADA);
  const getStreamInfo = async () => (await observer.jetstreamManager()).streams.info('groundwork-audit');
  return { cluster, auditLog, getStreamInfo };
}

it('creates three stream replicas on a cluster that does not advertise its nodes', async () => {
  const { getStreamInfo } = await openAuditLogOnCluster('--no_advertise');
  expect((await getStreamInfo()).config.num_replicas).toBe(3);
});

it('rejects no write, and neither loses nor duplicates events, when the stream leader is killed', async () => {
  const { cluster, auditLog, getStreamInfo } = await openAuditLogOnCluster();
  const leader = await waitUntil(async () => {
    const { cluster: group } = await getStreamInfo();
    expect(group.replicas).toMatchObject([{ current: true }, { current: true }]);
    return group.leader;
  });
  await cluster.kill(leader);
  await Promise.all(Array.from({ length: 20 }, () => auditLog.recordInvocation(WRITE, ADA)));
  for (let reads = 0; reads < 6; reads++)
    expect((await auditLog.query(readAudit.input.parse({}), new AbortController().signal)).total).toBe(21);
});
