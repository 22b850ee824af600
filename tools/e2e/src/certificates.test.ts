import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { CliHarness, createTempDirectory } from '@groundwork/testing';

const directory = createTempDirectory();
const certificateFile = `${directory}/cert.pem`;
let server;

beforeAll(async () => {
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=search';
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
    cwd: directory,
    stdio: 'ignore',
  });
  const results = [{ title: 'Queues', url: 'https://example.com/queues', content: 'About queues.' }];
  server = createServer(
    { key: readFileSync(`${directory}/key.pem`), cert: readFileSync(certificateFile) },
    (_request, response) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ results })),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => server.close());

async function searchWeb(env) {
  const web = { provider: 'searxng', url: `https://127.0.0.1:${server.address().port}` };
  const { stdout, stderr } = await new CliHarness({}, env).configure({ web }).run(['web', 'queues']);
  return stdout + stderr;
}

it('rejects a certificate that no trusted CA signed', async () => {
  expect(await searchWeb({})).toContain('self-signed certificate');
});

// On Linux, SSL_CERT_FILE names the system's store. macOS has its keychain.
if (process.platform === 'linux') {
  it("trusts the system's CAs unless NODE_USE_SYSTEM_CA is 0", async () => {
    expect(await searchWeb({ SSL_CERT_FILE: certificateFile })).toContain('https://example.com/queues');
    expect(await searchWeb({ SSL_CERT_FILE: certificateFile, NODE_USE_SYSTEM_CA: '0' })).toContain(
      'self-signed certificate',
    );
  });
}

it("passes Node's CA and proxy switches to a stdio server", async () => {
  const script = `require('fs').writeFileSync('${directory}/env.json', JSON.stringify(process.env))`;
  const env = { NODE_USE_SYSTEM_CA: '1', NODE_USE_ENV_PROXY: '1' };
  await new CliHarness({}, env)
    .behindGateway({ probe: { command: process.execPath, args: ['-e', script] } })
    .run(['call', 'probe_tool']);
  expect(JSON.parse(readFileSync(`${directory}/env.json`, 'utf8'))).toMatchObject(env);
});
