import { chmodSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { loadManifests } from '@groundwork/registry';
import {
  connectClient,
  createTempDirectory,
  FakeWebProvider,
  getStubbedPath,
  waitUntil,
  WORKSPACE,
  writeFiles,
} from '@groundwork/testing';
import { connect } from 'nats';
import { createSecretsFile, runClient, runHelm } from './clients';
import { readComposeServices, toContainer } from './compose-file';
import { LocalContainers } from './local-containers';
import { listContainers, parseManifests } from './manifests';

const SERVICES = (await loadManifests()).map(({ name }) => name);
const HANDBOOK = {
  'processes/rollback.md': '# Rollback\n\nRedeploy the last good release.\n',
  'retry.js': 'export function retryPayment() {}\n',
};
const PLUGIN = path.join(WORKSPACE, 'examples/plugin/word-count.js');

let web;
beforeAll(async () => {
  web = await FakeWebProvider.start([
    {
      title: 'Contoso opens stores',
      url: 'https://news.example.com/1',
      text: 'Contoso opens retail stores.',
    },
  ]);
});
afterAll(() => web.stop());
const getConfig = () => ({ web: { provider: 'searxng', url: web.url } });

async function listChartContainers(values, ...objects) {
  const handbook = { kind: 'ConfigMap', metadata: { name: 'handbook' }, data: HANDBOOK };
  const repositories = { default: { volume: { configMap: { name: 'handbook' } } } };
  const manifests = parseManifests(
    await runHelm(['template'], { repositories, config: getConfig(), ...values }),
  );
  return listContainers([...manifests, handbook, ...objects]);
}

async function listComposeContainers() {
  const envFile = await createSecretsFile();
  const settings = path.join(
    createTempDirectory({ 'config.yaml': JSON.stringify(getConfig()) }),
    'config.yaml',
  );
  const overrides = `GROUNDWORK_PROJECT=${createTempDirectory(HANDBOOK)}\nGROUNDWORK_CONFIG=${settings}\n`;
  writeFiles(path.dirname(envFile), { '.env': readFileSync(envFile, 'utf8') + overrides });
  return Object.entries(await readComposeServices(envFile)).map(toContainer);
}

async function createToolCaller(local) {
  const client = await connectClient('2.x', {
    url: `http://${local.getAddress('gateway', 8080)}/mcp`,
    token: local.getVariable('gateway', 'GROUNDWORK_TOKEN'),
  });
  return async (name, args = {}) => {
    const { structuredContent } = await client.callTool({ name, arguments: args });
    expect(structuredContent.error).toBeUndefined();
    return structuredContent.data;
  };
}

function connectAs(local, name) {
  const { host, username: user, password: pass } = new URL(local.getVariable(name, 'NATS_URL'));
  return connect({ servers: host, user, pass, inboxPrefix: `_INBOX.${name}`, reconnect: false });
}

/** Resolves once NATS has reported a permissions violation for `action`, run as the user `name`. */
async function expectRejection(local, name, action) {
  const nats = await connectAs(local, name);
  const errors = [];
  void (async () => {
    for await (const { data } of nats.status()) errors.push(data);
  })();
  try {
    action(nats);
    await waitUntil(() => expect(errors).toContain('PERMISSIONS_VIOLATION'));
  } finally {
    await nats.close();
  }
}

function addCommonTests(deployment) {
  it('reads the handbook and the repository', async () => {
    const { call } = deployment;
    expect((await call('get_process', { name: 'rollback' })).content).toContain('last good release');
    expect((await call('research', { question: 'retryPayment' })).evidence[0].path).toBe('retry.js');
    const { checks } = await call('get_health');
    expect(checks.map(({ component }) => component)).toEqual(expect.arrayContaining(SERVICES));
    expect(checks.filter(({ status }) => status === 'failed')).toEqual([]);
  });

  it('stores a discovery, and enriches it through a call between services', async () => {
    const { call } = deployment;
    const { id } = await call('start_discovery', { company: 'Contoso', description: 'Slow returns' });
    await call('enrich_discovery', { id });
    expect(JSON.stringify(await call('get_discovery', { id }))).toContain('https://news.example.com/1');
  });

  it('stores a project, and tests it in the sandbox', async () => {
    const { call } = deployment;
    await call('create_project', { name: 'shop' });
    // Larger than one NATS message, so the gateway has to write to the service's inbox.
    const files = [{ path: 'data.txt', content: 'line\n'.repeat(300_000) }];
    expect((await call('test_project', { name: 'shop', files })).status).toBe('passing');
    expect(
      await (await fetch(`http://${deployment.local.getAddress('poc-runner', 9090)}/metrics`)).text(),
    ).toContain('test_project');
  });

  it('keeps the audit log of the gateway and of the services', () =>
    waitUntil(async () => {
      const { tools } = await deployment.call('read_audit');
      expect(tools.map(({ tool }) => tool)).toEqual(expect.arrayContaining(['create_project', 'search_web']));
    }));

  it('logs no NATS permissions violation', () =>
    expect(deployment.local.logs.match(/.*violation.*/gi)).toBeNull());
}

describe('the chart, with three NATS servers and a plugin', () => {
  const deployment = {};
  beforeAll(async () => {
    const containers = await listChartContainers({
      nats: { replicas: 3 },
      plugins: { 'word-count': { image: 'word-count', command: ['node', '/word-count.js'] } },
    });
    const local = (deployment.local = await LocalContainers.create(containers, { '/word-count.js': PLUGIN }));
    await local.startAndWait(containers.map(({ name }) => name).filter((name) => name !== 'word-count'));
    await local.startAndWait(['word-count']);
    deployment.call = await createToolCaller(local);
  });
  afterAll(() => deployment.local?.stopAll());

  it("serves the plugin's tool", () =>
    waitUntil(async () =>
      expect(await deployment.call('count_words', { text: 'a b' })).toEqual({ words: 2 }),
    ));

  addCommonTests(deployment);

  it.each([
    ['call a service', 'groundwork.v1.call.poc-runner.delete_project'],
    ["cancel a service's call", 'groundwork.v1.cancel.poc-runner'],
    ['reply to a call that it did not receive', '_INBOX.gateway.a.1'],
    ['announce as another service', 'groundwork.v1.announce.process-docs'],
    ['publish as a gateway', 'groundwork.v1.gateways'],
    ['write the audit log', 'groundwork.v1.audit.word-count'],
    ['read the audit log', '$JS.API.STREAM.MSG.GET.groundwork-audit'],
    ['read the store', '$JS.API.STREAM.MSG.GET.KV_groundwork-poc-runner'],
    ['write the store', '$KV.groundwork-poc-runner.a'],
  ])('does not let the plugin %s', (_action, subject) =>
    expectRejection(deployment.local, 'word-count', (nats) => nats.publish(subject)),
  );

  it.each([
    '>',
    'groundwork.v1.call.poc-runner.*',
    'groundwork.v1.call.*.*',
    '_INBOX.gateway.>',
    '_STORE.>',
    '$KV.>',
  ])('does not let the plugin subscribe to %s', (subject) =>
    expectRejection(deployment.local, 'word-count', (nats) =>
      nats.subscribe(subject, { callback: () => undefined }),
    ),
  );

  it.each([
    ['process-docs', 'groundwork.v1.call.github-adapter.push_files'],
    ['discovery-enricher', '$JS.API.STREAM.MSG.GET.KV_groundwork-poc-runner'],
    ['poc-runner', '$JS.API.STREAM.MSG.GET.KV_groundwork-sign-in'],
    ['context-enricher', '$JS.API.STREAM.MSG.GET.KV_groundwork-sign-in'],
    ['poc-runner', 'groundwork.v1.audit.gateway'],
    ['gateway', '$JS.API.STREAM.PURGE.groundwork-audit'],
  ])('does not let %s publish to %s', (name, subject) =>
    expectRejection(deployment.local, name, (nats) => nats.publish(subject)),
  );

  it.each(['context-enricher', 'discovery-enricher', 'github-adapter', 'poc-runner'])(
    'lets poc-runner call %s',
    async (service) => {
      const nats = await connectAs(deployment.local, 'poc-runner');
      const reply = await nats.request(`groundwork.v1.call.${service}.health`, '{}', { timeout: 20_000 });
      await nats.close();
      expect(reply.json().type).toBeDefined();
    },
  );
});

describe('docker-compose.yml', () => {
  const deployment = {};
  beforeAll(async () => {
    deployment.local = await LocalContainers.create(await listComposeContainers());
    await deployment.local.startAndWait(['nats', 'gateway', ...SERVICES]);
    deployment.call = await createToolCaller(deployment.local);
  });
  afterAll(() => deployment.local?.stopAll());

  addCommonTests(deployment);

  it("backs up and restores with the operator's user", async () => {
    const file = path.join(createTempDirectory(), 'backup.jsonl.gz');
    for (const [command, report] of [
      ['backup', /[1-9]\d* of poc-runner/],
      ['restore', /[1-9]\d* identical/],
    ]) {
      const finished = await deployment.local.start('operator', { cliArgs: [command, file] }).finished;
      expect(finished).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(report) });
    }
    expect(deployment.local.logs.match(/.*violation.*/gi)).toBeNull();
  });

  it('publishes only the gateway, on loopback, and gives each container only its own secrets', async () => {
    const envFile = await createSecretsFile();
    const services = Object.entries(await readComposeServices(envFile));
    expect(services.flatMap(([name, { ports = [] }]) => ports.map(({ host_ip }) => [name, host_ip]))).toEqual(
      [['gateway', '127.0.0.1']],
    );
    const secrets = readFileSync(envFile, 'utf8').match(/(?<==).+/g);
    for (const [name, service] of services.filter(([name]) => name !== 'nats')) {
      const visibleSecrets = secrets.filter((secret) => JSON.stringify(service).includes(secret));
      expect([name, visibleSecrets.length]).toEqual([name, name === 'gateway' ? 2 : 1]);
    }
  });

  it('does not start without passwords', () =>
    expect(readComposeServices('/dev/null')).rejects.toThrow('run deploy/new-secrets.sh'));
});

describe('the chart, on an existing NATS with TLS and a private CA', () => {
  let existing, local;
  beforeAll(async () => {
    const directory = createTempDirectory();
    const [caKey, ca, key, cert] = ['ca.key', 'ca.crt', 'nats.key', 'nats.crt'].map((name) =>
      path.join(directory, name),
    );
    const issue = (...args) =>
      runClient('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...args]);
    await issue('-subj', '/CN=Test CA', '-keyout', caKey, '-out', ca);
    const signed = ['-CA', ca, '-CAkey', caKey, '-addext', 'subjectAltName=DNS:localhost'];
    await issue('-subj', '/CN=nats', '-keyout', key, '-out', cert, ...signed);

    const envFile = await createSecretsFile();
    const stringData = Object.fromEntries(
      readFileSync(envFile, 'utf8')
        .trim()
        .split('\n')
        .map((line) => line.split('=')),
    );
    const externalNats = toContainer(['nats', (await readComposeServices(envFile)).nats]);
    externalNats.files['/etc/nats/nats.conf'] += `tls { cert_file: "${cert}", key_file: "${key}" }\n`;
    existing = await LocalContainers.create([{ ...externalNats, mounts: ['/data'] }]);
    await existing.startAndWait();
    const url = `tls://${existing.getAddress('nats', 4222).replace('127.0.0.1', 'localhost')}`;

    const containers = await listChartContainers(
      { nats: { url, caSecret: 'ca' }, credentialsSecret: 'mine' },
      { kind: 'Secret', metadata: { name: 'mine' }, stringData },
      { kind: 'Secret', metadata: { name: 'ca' }, stringData: { 'ca.crt': readFileSync(ca, 'utf8') } },
    );
    const docs = containers.find(({ name }) => name === 'process-docs');
    const withoutCa = { ...docs, name: 'without-ca', env: { ...docs.env, NODE_EXTRA_CA_CERTS: '' } };
    local = await LocalContainers.create([...containers, withoutCa]);
  });
  afterAll(() => Promise.all([local?.stopAll(), existing?.stopAll()]));

  it('serves calls and stores records', async () => {
    await local.startAndWait(['gateway', 'discovery-enricher']);
    const call = await createToolCaller(local);
    await call('start_discovery', { company: 'Contoso', description: 'Slow returns' });
    expect((await call('list_discoveries')).total).toBe(1);
  });

  it('does not connect without the CA', async () => {
    await local.start('without-ca').printed(/Waiting for NATS.*certificate/);
    expect(await local.probeReadiness('without-ca')).toBe(503);
  });

  it('keeps poc-runner unready until its sandbox works', async () => {
    const binDirectory = createTempDirectory({
      bwrap: '#!/bin/sh\necho "No permissions to create new namespace" >&2\nexit 1\n',
    });
    chmodSync(path.join(binDirectory, 'bwrap'), 0o755);
    await local
      .start('poc-runner', { PATH: `${binDirectory}:${getStubbedPath()}` })
      .printed(/Answering calls/);
    expect(await local.probeReadiness('poc-runner')).toBe(503);
    rmSync(path.join(binDirectory, 'bwrap'));
    expect(await local.probeReadiness('poc-runner')).toBe(200);
  });
});
