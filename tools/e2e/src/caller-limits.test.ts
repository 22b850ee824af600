import { request } from 'node:http';
import { CliHarness, connectClient, Latch, OidcIssuer, StdioUpstream, waitUntil } from '@groundwork/testing';
import { createSessionHeader, MODERN_META, openStream, parseJsonContent, post } from './gateway-calls';

const RESOURCE = 'https://groundwork.example/mcp';
const URIS = ['note://a', 'note://b', 'note://c', 'note://d'];
const scripted = new StdioUpstream({ resources: URIS });
const groundwork = new CliHarness()
  .behindGateway({ s: scripted.entry, t: new StdioUpstream().entry })
  .configure({
    limits: { subscriptions: 3 },
    access: { callsAtOnce: 2, rules: [{ everyone: true, tools: '*' }] },
  });
const OVER = /limits\.subscriptions/;
let issuer, gateway;
const as = (sub) => ({ ...gateway, token: issuer.mint(RESOURCE, { sub }) });

beforeAll(async () => {
  issuer = await OidcIssuer.start();
  gateway = await groundwork.serve([], issuer.env(RESOURCE));
});
afterAll(() => groundwork.stopAll().then(issuer.stop));

describe('one caller cannot pile up', () => {
  it('streams', async () => {
    const streams = await Promise.all([1, 2, 3].map(() => openStream(as('ada'))));
    const [over, anothers] = [await openStream(as('ada')), await openStream(as('bob'))];
    expect([...streams, over, anothers].map(({ status }) => status)).toEqual([200, 200, 200, 429, 200]);
    expect(await over.text()).toMatch(OVER);
    await streams[0].body.cancel();
    await waitUntil(async () => expect((await openStream(as('ada'))).status).toBe(200));
  });

  it('subscriptions, in one session or in many', async () => {
    const subscribe = async (uri, headers, method = 'resources/subscribe') =>
      (await post(as('cy'), { id: 1, method, params: { uri } }, { headers })).text();
    const session = await createSessionHeader(as('cy'));
    expect(await subscribe(`note://${'x'.repeat(10_000)}`, session)).toContain('TOO_LARGE');
    for (const uri of [URIS[0], URIS[0], URIS[1]])
      expect(await subscribe(uri, session)).toContain('"result"');
    expect(await subscribe(URIS[2], session)).toMatch(OVER);
    expect(await subscribe(URIS[2], await createSessionHeader(as('cy')))).toMatch(OVER);
    await subscribe(URIS[0], session, 'resources/unsubscribe');
    expect(await subscribe(URIS[2], session)).toContain('"result"');
  });

  it.each(['HTTP', 'stdio'])('resources to listen to in 2026-07-28, on %s', async (transport) => {
    const client = await connectClient('2.x on 2026-07-28', transport === 'HTTP' ? as('di') : groundwork);
    const listen = (uris) => client.listen({ resourceSubscriptions: uris });
    await expect(listen(URIS)).rejects.toThrow(OVER);
    const first = await listen(URIS.slice(0, 2));
    await expect(listen(URIS.slice(2))).rejects.toThrow(OVER);
    await first.close();
    await waitUntil(() => listen(URIS.slice(2)));
    await client.close();
  });

  it('listens that it gave up before they began', async () => {
    const gate = new Latch();
    const slow = new CliHarness()
      .behindGateway({ s: new StdioUpstream({ resources: URIS, gates: { initialize: gate.file } }).entry })
      .configure({ limits: { subscriptions: 2 }, gateway: { startupSeconds: 60 } });
    const starting = await slow.serve();
    const method = 'subscriptions/listen';
    const params = { _meta: MODERN_META, notifications: { resourceSubscriptions: [URIS[0]] } };
    const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': method };
    const listen = (signal) => post(starting, { id: 1, method, params }, { headers, signal });
    const givenUp = new AbortController();
    try {
      // The rejection of one shows that the other has taken up the limit.
      expect((await Promise.race([listen(givenUp.signal), listen(givenUp.signal)])).status).toBe(429);
      givenUp.abort();
      await fetch(new URL('/healthz', starting.url));
      gate.open();
      await waitUntil(async () => expect((await listen()).status).toBe(200));
    } finally {
      await slow.stopAll();
    }
  });

  it('calls, which would leave none for the others', async () => {
    const params = (ms) => ({ name: 's_wait', arguments: { ms }, _meta: { progressToken: 1 } });
    const wait = (who, ms) => post(as(who), { id: 1, method: 'tools/call', params: params(ms) });
    const running = [await wait('eve', 60_000), await wait('eve', 60_000)];
    const over = await wait('eve', 0);
    expect([over.status, await over.text()]).toEqual([429, expect.stringContaining('access.callsAtOnce')]);
    expect((await wait('fay', 0)).status).toBe(200);
    await Promise.all(running.map(({ body }) => body.cancel()));
    await waitUntil(async () => expect((await wait('eve', 0)).status).toBe(200));
  });

  it('requests that it has not finished sending', async () => {
    const { url, token } = as('flo');
    const unfinished = [1, 2].map(() =>
      request(url, { method: 'POST', headers: { authorization: `Bearer ${token}` } }).on('error', String),
    );
    for (const each of unfinished) each.write('{');
    const ping = async (who) => (await post(as(who), { id: 1, method: 'ping' })).status;
    await waitUntil(async () => expect(await ping('flo')).toBe(429));
    expect(await ping('fay')).toBe(200);
    for (const each of unfinished) each.destroy();
    await waitUntil(async () => expect(await ping('flo')).toBe(200));
  });

  it('but may answer a question while at the limit', async () => {
    const client = await connectClient('2.x on 2026-07-28', as('gus'), { elicitation: {} });
    client.setRequestHandler('elicitation/create', async () => {
      await new Promise((onprogress) =>
        client.callTool({ name: 's_wait', arguments: { ms: 60_000 } }, { onprogress }).catch(String),
      );
      return { action: 'accept', content: {} };
    });
    expect(parseJsonContent(await client.callTool({ name: 't_ask' })).action).toBe('accept');
    await client.close();
  });
});
