import { createHash } from 'node:crypto';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { symlinkSync } from 'node:fs';
import { LOCAL_USER } from '@groundwork/calls';
import { loadServiceSettings } from '@groundwork/config';
import manifest from '@groundwork/context-enricher/contract';
import { inspectEnvironment } from '@groundwork/context-enricher/contract';
import {
  createKubeconfig,
  createTempDirectory,
  formatKubectlTable,
  isRunning,
  Latch,
  PODS_HEADING,
  StubExecutables,
  useFakeTimeouts,
  waitUntil,
  writeFiles,
} from '@groundwork/testing';
import { ResponseCache } from '../external/response-cache';
import { EnvironmentSource } from './environment-source';
import { EnvironmentController } from './environment.controller';
import { Inspector } from './inspector';

const kubectl = {
  replies: {
    'get pods': formatKubectlTable([
      PODS_HEADING,
      'shop|web-7d9|1/1|Running|0|2d|10.1.0.4|node-a|<none>|<none>',
      'shop|billing-5f6|0/1|CrashLoopBackOff|7 (2m ago)|1h|<none>|node-a|<none>|<none>',
    ]),
    'get deployments': formatKubectlTable([
      'NAMESPACE|NAME|READY|UP-TO-DATE|AVAILABLE|AGE|CONTAINERS|IMAGES|SELECTOR',
      'shop|web|1/1|1|1|2d|web|shop/web:1.4|app=web',
    ]),
    'get routes': formatKubectlTable([
      'NAME|HOST/PORT|PATH|SERVICES|PORT|TERMINATION|WILDCARD',
      'web|web.example.test||web|8080|edge|None',
    ]),
  },
};
const engine = {
  replies: {
    'ps --all':
      'auth-service|redis:7|running|Up 2 hours|0.0.0.0:6379->6379/tcp\nold|nginx|exited|Exited (1) 3 days ago|\n',
  },
};
const REMOTE = 'https://cluster.example.test';

async function createMachine(
  programs,
  { home = {}, config = {}, env = {}, project = createTempDirectory() } = {},
) {
  const stubs = new StubExecutables(programs);
  const HOME = createTempDirectory({
    '.kube/config': createKubeconfig({ kind: {} }),
    'config.yaml': JSON.stringify({
      ...config,
      environment: { timeoutSeconds: 3600, ...config.environment },
    }),
    ...home,
  });
  const settings = await loadServiceSettings(
    manifest,
    { project },
    { HOME, GROUNDWORK_HOME: HOME, PATH: stubs.directory, ...env },
  );
  const inspector = new Inspector(settings, new ResponseCache(settings));
  const source = new EnvironmentSource(settings, inspector);
  const context = { caller: LOCAL_USER, signal: new AbortController().signal };
  return {
    stubs,
    health: () => source.health(),
    runQuery: (question) => source.query({ question, root: project, limit: 5 }, context),
    inspect: (input = {}, signal = context.signal) =>
      new EnvironmentController(settings, inspector).inspect(inspectEnvironment.input.parse(input), {
        ...context,
        signal,
      }),
  };
}

describe('relevance', () => {
  it.each([
    'Why we chose NATS',
    'Which service validates the container id?',
    'Where is the DI container created?',
    'How does the cluster module fork running workers?',
    'What is the service container?',
    'Where do we call os.cpus()?',
    'What does docker-compose.yml mount?',
    'Which function lists the running pods?',
    'What is the default host header?',
    'What happens when the container is ready?',
  ])('runs nothing for "%s"', async (question) => {
    const { runQuery, stubs } = await createMachine({ kubectl, docker: engine });
    expect(await runQuery(question)).toBeUndefined();
    expect(stubs.runs).toEqual([]);
  });

  it.each([
    ['What is running in the cluster?', 'kubernetes pods in kind'],
    ['Is the billing pod healthy?', 'kubernetes pods in kind'],
    ['Which containers are up?', 'docker containers in default'],
    ['is redis running', 'docker containers in default'],
    ['What OS is this?', 'host system in '],
    ['How much memory is free?', 'host resources in '],
  ])('answers "%s"', async (question, title) => {
    const { evidence, confidence } = await (
      await createMachine({ kubectl, oc: kubectl, docker: engine })
    ).runQuery(question);
    expect(evidence[0].title).toContain(title);
    expect(evidence.filter((item) => item.title.startsWith('openshift'))).toEqual([]);
    expect(confidence).toBeGreaterThanOrEqual(0.6);
  });

  it.each([
    ['Is the payroll pod running?', ['payroll']],
    ['What is running in the container pool?', ['pool']],
    ['Why is the billing pod crashing?', []],
  ])('has low confidence for "%s"', async (question, unmatchedWords) => {
    const result = await (await createMachine({ kubectl, docker: engine })).runQuery(question);
    expect(result.unmatchedWords).toEqual(unmatchedWords);
    expect(result.confidence).toBeLessThan(0.6);
  });
});

describe('clusters', () => {
  it('lists resources with fixed arguments, unhealthy ones first', async () => {
    const { inspect, stubs } = await createMachine(
      { kubectl },
      { env: { GITHUB_TOKEN: 'x', AWS_PROFILE: 'x' } },
    );
    const { reports } = await inspect({ question: 'pods; $(id) --raw /secrets', limit: 1 });
    expect(reports).toMatchObject([{ capability: 'kubernetes', context: 'kind', probe: 'pods', total: 2 }]);
    expect(reports[0].facts).toEqual([
      {
        namespace: 'shop',
        name: 'billing-5f6',
        ready: '0/1',
        status: 'CrashLoopBackOff',
        restarts: '7 (2m ago)',
        age: '1h',
        node: 'node-a',
      },
    ]);
    expect(stubs.commandLines).toEqual(['kubectl --context=kind get pods --output=wide --all-namespaces']);
    expect(stubs.runs[0].cwd).toBe('/');
    expect(
      Object.keys(stubs.runs[0].env)
        .filter((name) => !name.startsWith('_'))
        .sort(),
    ).toEqual(['HOME', 'KUBECONFIG', 'PATH']);
  });

  it("uses a context's namespace, and parses an empty cell", async () => {
    const { inspect } = await createMachine(
      { oc: kubectl },
      { home: { '.kube/config': createKubeconfig({ crc: { namespace: 'shop' } }) } },
    );
    expect((await inspect({ question: 'openshift routes' })).reports[0].facts).toEqual([
      {
        namespace: 'shop',
        name: 'web',
        'host/port': 'web.example.test',
        services: 'web',
        port: '8080',
        termination: 'edge',
      },
    ]);
  });

  it.each([
    [{ server: REMOTE }, 'not on this machine'],
    [{ server: 'https://127.0.0.1.example.test' }, 'not on this machine'],
    [{ user: { exec: { command: 'tsh' } } }, 'plugin'],
  ])('does not query %j until the settings list it', async (prod, reason) => {
    const home = { '.kube/config': createKubeconfig({ prod }) };
    const unnamed = await createMachine({ kubectl }, { home });
    await expect(unnamed.runQuery('Which pods are up?')).rejects.toMatchObject({
      message: expect.stringContaining(reason),
      suggestion: expect.stringContaining('kubernetes: ["prod"]'),
    });
    expect(unnamed.stubs.runs).toEqual([]);

    const named = await createMachine(
      { kubectl },
      { home, config: { environment: { contexts: { kubernetes: 'prod' } } } },
    );
    expect((await named.runQuery('Which pods are up?')).evidence[0].title).toBe('kubernetes pods in prod');
  });

  it('merges kubeconfigs as kubectl does, and never quotes an invalid one', async () => {
    const directory = createTempDirectory({
      a: createKubeconfig({ dev: { server: REMOTE } }),
      b: createKubeconfig({ dev: {} }),
      empty: 'contexts: null\n',
      bad: 'token: "hunter2\nx: [',
    });
    const getSkipped = async (...names) => {
      const env = { KUBECONFIG: names.map((name) => `${directory}/${name}`).join(':') };
      return (await (await createMachine({ kubectl }, { env })).inspect({ question: 'pods' })).skipped;
    };
    expect(await getSkipped('empty', 'missing', 'a', 'b')).toHaveLength(1);
    expect(await getSkipped('b', 'a')).toEqual([]);
    expect(JSON.stringify(await getSkipped('bad'))).toMatch(/^(?!.*hunter2).*cannot be read as YAML/);
  });
});

describe('engines', () => {
  const dockerContext = {
    '.docker/config.json': '{"currentContext":"far"}',
    [`.docker/contexts/meta/${createHash('sha256').update('far').digest('hex')}/meta.json`]:
      '{"Endpoints":{"docker":{"Host":"ssh://me@far.example.test"}}}',
  };
  const podman = {
    replies: {
      ...engine.replies,
      'connection list': '[{"Name":"far","URI":"ssh://me@far.example.test/run/podman.sock","Default":true}]',
    },
  };
  const listQueryArguments = ({ runs }) =>
    runs.filter(({ args }) => args.includes('ps')).map(({ args }) => args[0]);

  it.each([
    [
      'docker',
      { env: { DOCKER_HOST: 'tcp://far.example.test:2376' } },
      'tcp://far.example.test:2376',
      '--host=tcp://far.example.test:2376',
    ],
    ['docker', { home: dockerContext }, 'far', '--context=far'],
    ['podman', { env: { CONTAINER_CONNECTION: 'far' } }, 'far', '--connection=far'],
    [
      'podman',
      { env: { CONTAINER_HOST: 'ssh://far.example.test' } },
      'ssh://far.example.test',
      '--url=ssh://far.example.test',
    ],
  ])('queries %s at %j only when the settings list it', async (kind, setUp, context, selector) => {
    const unnamed = await createMachine({ docker: engine, podman }, setUp);
    expect((await unnamed.inspect({ capabilities: [kind] })).skipped).toMatchObject([
      { context, code: 'NOT_CONFIGURED' },
    ]);
    expect(listQueryArguments(unnamed.stubs)).toEqual([]);

    const named = await createMachine(
      { docker: engine, podman },
      { ...setUp, config: { environment: { contexts: { [kind]: [context] } } } },
    );
    const [report] = (await named.inspect({ capabilities: [kind] })).reports;
    expect(report).toMatchObject({
      context,
      facts: [{ name: 'old', state: 'exited' }, { image: 'redis:7' }],
    });
    expect(listQueryArguments(named.stubs)).toEqual([selector]);
  });
});

describe('executables', () => {
  it('are optional, and are not run for a health check', async () => {
    expect(await (await createMachine({})).runQuery('Which pods are running?')).toBeUndefined();
    const { health, stubs } = await createMachine({ kubectl, docker: engine });
    expect((await health())[0].detail).toMatch(/^Can query kubernetes \(kind\), docker \(default\), host/);
    expect(stubs.runs).toEqual([]);
  });

  it('give a health warning for a missing context, but not for an unlisted one', async () => {
    const home = { '.kube/config': createKubeconfig({ prod: { server: REMOTE } }) };
    const { health } = await createMachine(
      { kubectl, docker: engine },
      { home, env: { DOCKER_CONTEXT: 'gone' } },
    );
    expect((await health()).map(({ status }) => status)).toEqual(['ok', 'ok', 'warning']);
  });

  it('run only for enabled capabilities', async () => {
    const { inspect, stubs } = await createMachine(
      { kubectl },
      { config: { environment: { capabilities: ['host'] } } },
    );
    expect((await inspect({ capabilities: ['kubernetes'] })).skipped[0].message).toBe(
      'kubernetes is turned off.',
    );
    expect((await inspect()).reports.map(({ capability }) => capability)).toEqual(['host', 'host']);
    expect(stubs.runs).toEqual([]);
  });

  it('are never taken from the checkout, and neither is a kubeconfig', async () => {
    const project = createTempDirectory({ kubeconfig: createKubeconfig({ kind: {} }) });
    const planted = new StubExecutables({ docker: engine }, `${project}/node_modules/.bin`);
    const installed = new StubExecutables({ kubectl });
    symlinkSync(`${planted.directory}/docker`, `${installed.directory}/docker`);
    const env = {
      PATH: `${planted.directory}:node_modules/.bin:${installed.directory}`,
      KUBECONFIG: `${project}/kubeconfig`,
    };
    const { skipped } = await (
      await createMachine({}, { project, env })
    ).inspect({ capabilities: ['docker', 'kubernetes'] });
    expect(skipped.map(({ message }) => message)).toEqual([
      'docker was not found.',
      'kubernetes was not found.',
    ]);
    expect([...planted.runs, ...installed.runs]).toEqual([]);
  });

  it('run at most three at a time', async () => {
    const latch = new Latch();
    const { inspect, stubs } = await createMachine({ kubectl: { ...kubectl, gate: latch.file } });
    const children = [];
    const runningCounts = [];
    const recordSpawn = ({ process: child }) => {
      children.push(child);
      runningCounts.push(children.filter(({ exitCode }) => exitCode === null).length);
    };
    subscribe('child_process', recordSpawn);
    using cleanup = new DisposableStack();
    cleanup.defer(() => unsubscribe('child_process', recordSpawn));
    await Promise.all([
      waitUntil(() => expect(stubs.runs.length).toBeGreaterThanOrEqual(3)).then(() => latch.open()),
      inspect({ question: 'pods services ingresses nodes' }),
      inspect({ question: 'k8s deployments namespaces' }),
    ]);
    expect(stubs.runs).toHaveLength(6);
    expect(Math.max(...runningCounts)).toBe(3);
  });

  it('are reported when they hang, fail or exceed the output limit, without losing the other results', async () => {
    const podman = { stderr: 'Error: cannot reach https://me:hunter2secret@example.test' };
    const config = { environment: { timeoutSeconds: 10, outputBytes: 50 } };
    const { inspect, stubs } = await createMachine(
      { kubectl: { gate: new Latch().file }, docker: engine, podman },
      { config },
    );
    using timeouts = useFakeTimeouts();
    const inspection = inspect();
    // Each program has one timer until it ends, so the remaining timers are those of kubectl.
    await waitUntil(() => {
      const kubectlRuns = stubs.runs.filter(({ program }) => program === 'kubectl');
      expect(new Set(stubs.runs.map(({ program }) => program)).size).toBe(3);
      expect(timeouts.getPendingCount()).toBe(kubectlRuns.length);
    });
    timeouts.advanceSeconds(10);
    const { reports, skipped } = await inspection;
    expect(skipped.map(({ code }) => code)).toEqual(['TIMEOUT', 'TOO_LARGE', 'SERVICE_UNAVAILABLE']);
    expect(skipped[2].message).toMatch(/^(?!.*hunter2).*cannot reach/);
    expect(reports).toHaveLength(2);
    await waitUntil(() => expect(stubs.runs.filter(({ pid }) => isRunning(pid))).toEqual([]));
  });

  it('are stopped when the call is cancelled', async () => {
    const { inspect, stubs } = await createMachine({ docker: { gate: new Latch().file } });
    const controller = new AbortController();
    const inspection = inspect({ question: 'docker' }, controller.signal);
    await waitUntil(() => expect(stubs.runs).toHaveLength(1));
    controller.abort();
    expect((await inspection).skipped[0].code).toBe('CANCELLED');
    await waitUntil(() => expect(isRunning(stubs.runs[0].pid)).toBe(false));
  });

  it.each([
    [{}, 2],
    [{ seconds: 0 }, 3],
    [{ bytes: 0 }, 3],
  ])('with the cache set to %j, run %i times', async (cache, runs) => {
    const { inspect, stubs } = await createMachine({ kubectl }, { config: { cache } });
    for (const fresh of [false, false, true]) await inspect({ question: 'pods', fresh });
    expect(stubs.runs).toHaveLength(runs);
  });
});

it('finds inventories only inside the checkout, and sees an edit', async () => {
  const outside = createTempDirectory({ hosts: 'elsewhere\n' });
  const project = createTempDirectory({
    'ansible/ansible.cfg': `[defaults]\ninventory = staging, ${outside}/hosts\n`,
    'ansible/staging': '[webservers]\nweb1\n',
    'inventories/prod/hosts.yml': 'db:\n  hosts:\n    db1:\n',
    'inventories/prod/group_vars/all.yml': 'password: hunter2\n',
  });
  symlinkSync(`${outside}/hosts`, `${project}/hosts`);
  const { inspect, runQuery } = await createMachine({}, { project });
  expect((await inspect({ question: 'ansible' })).reports.map(({ context }) => context)).toEqual([
    'inventories/prod/hosts.yml',
    'ansible/staging',
  ]);
  writeFiles(project, { 'ansible/staging': '[webservers]\nweb2\n' });
  expect(await runQuery('Which hosts are in the webservers group of the inventory?')).toMatchObject({
    confidence: 0.85,
    evidence: [{ path: 'ansible/staging', excerpt: 'name: web2; groups: webservers' }, {}],
  });
});
