import { createRequestContext, LOCAL_USER } from '@groundwork/calls';
import { createLogger } from '@groundwork/telemetry';
import { cleanUpAfterEach, startNatsCluster, useFakeTimeouts, waitUntil } from '@groundwork/testing';
import { connect } from 'nats';
import { Broker } from './broker';

const cleanUp = cleanUpAfterEach();

it('retries while a replica reconnects to another node, and fails once the replica is gone', async () => {
  const cluster = await startNatsCluster();
  cleanUp(() => cluster.stop());
  const [servers] = cluster.url.split(',');
  const { bus, nats } = await Broker.connect(servers, 'gateway', createLogger('silent'));
  const replica = await connect({ servers });
  cleanUp(() => Promise.all([bus.close(), replica.close()]));
  let callCount = 0;
  const respondOnce = () =>
    replica.subscribe('groundwork.v1.call.notes.add', {
      max: 1,
      callback: (_error, message) => message.respond(JSON.stringify({ type: 'result', data: ++callCount })),
    });
  const call = {
    origin: createRequestContext(LOCAL_USER, 'cli'),
    timeoutMs: 30_000,
    signal: new AbortController().signal,
  };
  const callAdd = () => bus.send({ service: 'notes', name: 'add', effect: 'write' }, {}, call);

  using timeouts = useFakeTimeouts();
  respondOnce();
  await waitUntil(callAdd);
  const sentBefore = nats.stats().outMsgs;
  const respondAfterRetry = () =>
    waitUntil(() => expect(nats.stats().outMsgs).toBeGreaterThan(sentBefore + 1)).then(respondOnce);
  const [second] = await Promise.all([callAdd(), respondAfterRetry()]);
  expect(second).toBe(2);
  timeouts.advanceSeconds(2);
  await expect(callAdd()).rejects.toThrow(/No running notes service/);
});
