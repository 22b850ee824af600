// These use your accounts. CONTRIBUTING.md says what each needs, and what it leaves behind.
import { CliHarness } from '@groundwork/testing';

const { env } = process;
const name = `groundwork-smoke-${Date.now()}`;
const groundwork = new CliHarness({}, { ...env, NATS_URL: '', AUTH_MODE: '' });
groundwork.env.GROUNDWORK_HOME = groundwork.stateDirectory;

async function call(tool, input) {
  const { stdout, stderr } = await groundwork.run(['call', tool, JSON.stringify(input), '--json']);
  const { data, error } = JSON.parse(stdout || JSON.stringify({ error: stderr }));
  expect(error).toBeUndefined();
  return data;
}

const CHECKS = {
  async context7() {
    const { libraries } = await call('enrich_context', { dependencies: ['zod'], topic: 'parse an object' });
    expect(JSON.stringify(libraries)).toMatch(/z\.object/);
  },
  async web() {
    const { results } = await call('search_web', { query: 'NATS JetStream key value store' });
    expect(results[0].url).toMatch(/^https:/);
  },
  async azure() {
    const { skipped, ...found } = await call('enrich_context', {
      architectureNotes: 'An Azure Functions app with Cosmos DB.',
    });
    expect(skipped).toEqual([]);
    expect(JSON.stringify(found)).toMatch(/Azure/);
  },
  async model() {
    const goal = 'A function slugify(text) that lower-cases a text and joins its words with hyphens.';
    const { stdout } = await groundwork.run(['project', 'run', `${name}-run`, goal, '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ data: { status: 'success' } });
  },
  async github() {
    await call('create_project', { name });
    expect(JSON.stringify(await call('publish_project', { name }))).toContain(`/${name}`);
  },
  async cloudflare() {
    await call('create_project', { name: `${name}-worker`, template: 'cloudflare-worker' });
    expect(JSON.stringify(await call('deploy_project', { name: `${name}-worker` }))).toMatch(/workers\.dev/);
  },
  async entra() {
    const { url } = await groundwork.serve([], { AUTH_MODE: 'CLOUD', GROUNDWORK_TOKEN: 'unused' });
    const { stdout } = await groundwork.run(['tools', '--url', url], {
      env: { GROUNDWORK_TOKEN: env.ENTRA_ACCESS_TOKEN },
    });
    expect(stdout).toContain('get_process');
  },
};

afterAll(() => groundwork.stopAll());

it.each(env.GROUNDWORK_LIVE_SERVICES?.split(',') ?? Object.keys(CHECKS))(
  '%s works as its fake does',
  async (service) => {
    expect(Object.keys(CHECKS)).toContain(service);
    await CHECKS[service]();
  },
  900_000,
);
