import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { VERSION } from '@groundwork/contracts';
import { createTempDirectory, getTestExecutable, WORKSPACE } from '@groundwork/testing';
import { parse } from 'yaml';
import { startApiServer } from './api-server';
import { runHelm } from './clients';
import { LocalContainers } from './local-containers';
import { listContainers, parseManifests } from './manifests';

const peer = { namespaceSelector: { matchLabels: { team: 'platform' } } };
const ALL_OPTIONS = {
  imagePullSecrets: [{ name: 'registry' }],
  config: { limits: { repositorySeconds: 120 }, environment: { contexts: { kubernetes: 'staging' } } },
  mcpServers: { wiki: { url: 'https://wiki.example.com/mcp', headers: { Authorization: '${WIKI}' } } },
  repositories: {
    default: { volume: { persistentVolumeClaim: { claimName: 'monorepo' } } },
    handbook: { git: { url: 'https://git.example.com/handbook.git', ref: 'main', secret: 'git-login' } },
  },
  handbook: { repository: 'handbook' },
  defaults: { autoscaling: { enabled: true }, env: { LOG_LEVEL: 'debug' }, nodeSelector: { pool: 'tools' } },
  services: {
    'process-docs': { egress: [], autoscaling: { enabled: false } },
    'github-adapter': { secret: 'github', egress: [{ ports: [{ port: 443 }] }] },
  },
  plugins: { 'word-count': { image: 'example.com/word-count:1', args: ['a'] }, elsewhere: {} },
  clusterAccess: { enabled: true },
  ingress: { enabled: true, host: 'tools.example.com', className: 'nginx', tlsSecret: 'tools' },
  networkPolicy: { gatewayFrom: [peer], metricsFrom: [peer] },
  nats: { replicas: 3, storageClassName: 'fast' },
};
const documentedYaml = readFileSync(path.join(WORKSPACE, 'docs/deployment.md'), 'utf8').match(
  /(?<=```yaml\n)[^`]+/,
);
const VALUE_SETS = {
  documented: parse(documentedYaml[0]),
  defaults: {},
  everything: ALL_OPTIONS,
  'own-nats': {
    nats: { url: 'tls://a.example.com:4222,tls://b.example.com:4222', caSecret: 'ca' },
    credentialsSecret: 'mine',
    clusterAccess: { enabled: true, namespaces: ['default', 'own-nats'] },
    networkPolicy: { enabled: false },
  },
};

const renderChart = async (values) => parseManifests(await runHelm(['template'], values));
const findManifest = (manifests, kind, name) =>
  manifests.find((manifest) => manifest.kind === kind && manifest.metadata.name === `groundwork-${name}`);

describe('the rendered chart', () => {
  it("has the package's version", () => {
    const chart = parse(readFileSync(path.join(WORKSPACE, 'deploy/helm/groundwork/Chart.yaml'), 'utf8'));
    expect(chart.appVersion).toBe(VERSION);
  });

  it('renders the same users.conf as deploy/compose', async () => {
    expect(readFileSync(path.join(WORKSPACE, 'deploy/compose/users.conf'), 'utf8')).toBe(
      findManifest(await renderChart({}), 'ConfigMap', 'nats').data['users.conf'],
    );
  });

  it('has no default password, and gives each pod only its own secrets', async () => {
    const github = { kind: 'Secret', metadata: { name: 'github' }, data: { GITHUB_TOKEN: btoa('ghp_1') } };
    const [manifests, secondRender] = await Promise.all([renderChart(ALL_OPTIONS), renderChart(ALL_OPTIONS)]);
    const secrets = { ...findManifest(manifests, 'Secret', 'credentials').data, ...github.data };
    const secretValues = [secrets, findManifest(secondRender, 'Secret', 'credentials').data].flatMap(
      Object.values,
    );
    expect(new Set(secretValues).size).toBe(secretValues.length);

    const visibleSecrets = listContainers([...manifests, github]).map((container) => [
      container.name,
      Object.keys(secrets).filter((key) => JSON.stringify(container).includes(atob(secrets[key]))),
    ]);
    const {
      'nats-0': nats,
      'nats-1': second,
      'nats-2': third,
      ...others
    } = Object.fromEntries(visibleSecrets);
    expect(nats.filter((key) => !key.startsWith('NATS_'))).toEqual([]);
    expect(others).toEqual({
      gateway: ['GROUNDWORK_TOKEN', 'NATS_PASSWORD_GATEWAY'],
      'process-docs': ['NATS_PASSWORD_PROCESS_DOCS'],
      'context-enricher': ['NATS_PASSWORD_CONTEXT_ENRICHER'],
      'github-adapter': ['NATS_PASSWORD_GITHUB_ADAPTER', 'GITHUB_TOKEN'],
      'poc-runner': ['NATS_PASSWORD_POC_RUNNER'],
      'discovery-enricher': ['NATS_PASSWORD_DISCOVERY_ENRICHER'],
      'word-count': ['NATS_PASSWORD_WORD_COUNT'],
    });
  });

  it('sets a grace period longer than the preStop delay plus limits.repositorySeconds', async () => {
    const pod = findManifest(await renderChart(ALL_OPTIONS), 'Deployment', 'gateway').spec.template.spec;
    const preStopSeconds = pod.containers[0].lifecycle.preStop.sleep.seconds;
    expect(pod.terminationGracePeriodSeconds).toBeGreaterThan(120 + preStopSeconds);
  });

  it.each([
    [{ image: {} }, /Set image.repository/],
    [{ gateway: { replica: 3 } }, /'replica' not allowed/],
    [{ nats: { replicas: 2 } }, /nats\/replicas/],
    [{ nats: { url: 'tls://nats.example.com:4222' } }, /set credentialsSecret/],
    [{ plugins: { operator: {} } }, /the name is reserved/],
    [{ plugins: { 'poc-runner': {} } }, /the name is reserved/],
    [{ plugins: { 'a.>': {} } }, /does not match pattern/],
    [{ handbook: { repository: 'nowhere' } }, /not one of repositories/],
    [{ plugins: { extra: { clusterAccess: true } } }, /plugins\/extra\/clusterAccess/],
    [{ ingress: { enabled: true } }, /Set ingress.host/],
  ])('rejects %j', (values, reason) => expect(renderChart(values)).rejects.toThrow(reason));
});

describe('on a real kube-apiserver', () => {
  let api;
  const installChart = (namespace, values) =>
    runHelm(['upgrade', '--install', '--namespace', namespace], values, api.kubeconfig);
  const getResource = async (namespace, ...args) =>
    JSON.parse((await api.kubectl(['get', ...args, '--namespace', namespace, '--output=json'])).stdout);

  beforeAll(async () => {
    api = await startApiServer();
  });
  afterAll(() => api?.stop());

  it.each(Object.entries(VALUE_SETS))(
    'installs %s with strict validation, and only poc-runner is outside the restricted standard',
    async (namespace, values) => {
      await api.kubectl(['create', 'namespace', namespace]);
      await api.kubectl(['label', 'namespace', namespace, 'pod-security.kubernetes.io/warn=restricted']);
      const manifests = parseManifests(await runHelm(['template', '--namespace', namespace], values));
      const items = manifests.map((manifest) => ({
        ...manifest,
        metadata: { namespace, ...manifest.metadata },
      }));
      const { stderr } = await api.kubectl(
        ['create', '--dry-run=server', '--validate=strict', '--filename=-'],
        JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
      );
      expect(stderr.trim().split('\n')).toEqual([
        expect.stringMatching(/procMount \(container "poc-runner"/),
      ]);
      expect(stderr).not.toMatch(/privileged|allowPrivilegeEscalation|capabilities|runAsNonRoot/);

      expect(await installChart(namespace, values)).toContain('STATUS: deployed');
      // The API server drops the fields of a disabled feature gate.
      const pod = (await getResource(namespace, 'deployment/groundwork-poc-runner')).spec.template.spec;
      expect([pod.hostUsers, pod.containers[0].securityContext.procMount]).toEqual([false, 'Unmasked']);
      const services = (await getResource(namespace, 'services')).items;
      expect(new Set(services.map(({ spec }) => spec.type))).toEqual(new Set(['ClusterIP']));
    },
  );

  it('keeps its passwords through an upgrade that adds a plugin', async () => {
    const before = (await getResource('defaults', 'secret/groundwork-credentials')).data;
    await installChart('defaults', { plugins: { extra: {} } });
    expect((await getResource('defaults', 'secret/groundwork-credentials')).data).toEqual({
      ...before,
      NATS_PASSWORD_EXTRA: expect.any(String),
    });
  });

  it.each([
    ['everything', 'in-cluster'],
    ['own-nats', 'in-cluster/own-nats'],
  ])('lets context-enricher of %s list workloads, and no Secret', async (namespace, context) => {
    const account = ['groundwork-context-enricher', '--namespace', namespace];
    const impersonation = `--as=system:serviceaccount:${namespace}:groundwork-context-enricher`;
    for (const kind of ['secrets', 'configmaps'])
      await expect(api.kubectl(['get', kind, '--namespace', namespace, impersonation])).rejects.toThrow(
        'Forbidden',
      );

    const manifests = await renderChart({ clusterAccess: VALUE_SETS[namespace].clusterAccess });
    const container = listContainers(manifests).find(({ name }) => name === 'context-enricher');
    const accountDirectory = '/var/run/secrets/kubernetes.io/serviceaccount';
    const files = {
      ...container.files,
      [`${accountDirectory}/token`]: (await api.kubectl(['create', 'token', ...account])).stdout.trim(),
      [`${accountDirectory}/ca.crt`]: readFileSync(api.certificate, 'utf8'),
    };
    const pod = await LocalContainers.create(
      [{ ...container, files, env: { ...container.env, NATS_URL: '' } }],
      { 'kubernetes.default.svc:443': `127.0.0.1:${api.port}` },
    );
    const PATH = createTempDirectory();
    symlinkSync(getTestExecutable('kubectl-1.34'), path.join(PATH, 'kubectl'));
    const question = 'pods deployments statefulsets services ingresses';
    const cliArgs = ['environment', '--json', question, '--capabilities', 'kubernetes'];
    const { data } = JSON.parse((await pod.start('context-enricher', { cliArgs, PATH }).finished).stdout);

    // The kubeconfig has no current context, so one is queried only because config.yaml names it.
    expect(data.skipped).toEqual([]);
    expect(
      data.reports.filter((report) => report.context === context).flatMap(({ facts }) => facts),
    ).toContainEqual(expect.objectContaining({ namespace, name: 'groundwork-poc-runner' }));
  });
});
