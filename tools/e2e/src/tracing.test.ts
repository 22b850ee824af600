import { json } from 'node:stream/consumers';
import { CliHarness, serveOnLoopback, startNats, StdioUpstream } from '@groundwork/testing';
import { post } from './gateway-calls';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const CLIENT_SPAN = '00f067aa0ba902b7';
const traceparent = `00-${TRACE}-${CLIENT_SPAN}-01`;

it("runs a client's trace through the gateway, the bus, a service and another server", async () => {
  const spans = [];
  const collector = await serveOnLoopback(async (request, response) => {
    for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
      const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
      spans.push(...scopeSpans.flatMap((scope) => scope.spans.map((span) => ({ ...span, service }))));
    }
    response.end('{}');
  });
  const nats = await startNats();
  const upstream = new StdioUpstream();
  const groundwork = new CliHarness(
    { 'processes/a.md': '# A\n' },
    {
      NATS_URL: nats.url,
      LOG_LEVEL: 'debug',
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    },
  ).behindGateway({ s: upstream.entry });
  const [gateway, service] = await Promise.all([groundwork.serve(), groundwork.startService('process-docs')]);

  const call = (params, headers = {}) => post(gateway, { id: 1, method: 'tools/call', params }, { headers });
  await call({ name: 'get_process', arguments: { name: 'missing' } }, { traceparent });
  await call({ name: 's_echo', _meta: { traceparent } });
  await groundwork.stopAll();
  await nats.stop();
  collector.stop();

  const span = (from, name) =>
    spans.find((each) => each.service === `groundwork-${from}` && each.name === name);
  expect(spans.map(({ traceId }) => traceId)).toEqual([TRACE, TRACE, TRACE]);
  expect(span('gateway', 'get_process')).toMatchObject({ parentSpanId: CLIENT_SPAN, status: { code: 2 } });
  expect(span('process-docs', 'get_process').parentSpanId).toBe(span('gateway', 'get_process').spanId);
  expect(upstream.getCalls('echo')[0].params._meta.traceparent).toBe(
    `00-${TRACE}-${span('gateway', 's_echo').spanId}-01`,
  );
  for (const { stderr } of [gateway.program, service]) expect(stderr).toContain(`"traceId":"${TRACE}"`);
});
