import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import {
  CliHarness,
  connectClient,
  FakeCloudflare,
  getTestExecutable,
  startNats,
  writeFiles,
} from '@groundwork/testing';

const BASE = { name: 'poc', main: 'src/index.js', compatibility_date: '2026-01-01' };
let cloudflare, groundwork, client, name, directory;
let count = 0;

const call = async (tool, input = {}) => {
  const { structuredContent } = await client.callTool({ name: tool, arguments: { name, ...input } });
  expect(JSON.stringify(structuredContent)).not.toContain(cloudflare.token);
  return structuredContent;
};
const deploy = (input) => call('deploy_project', input);
const latest = (worker = name) => cloudflare.workers.get(worker).at(-1);
const onCommandLine = async (env) =>
  JSON.parse((await groundwork.run(['project', 'deploy', name, '--json'], { env })).stdout);

beforeAll(async () => {
  getTestExecutable('wrangler');
  cloudflare = await FakeCloudflare.start();
});
afterAll(() => cloudflare.stop());

function withProjects(start) {
  beforeAll(async () => {
    groundwork = new CliHarness({}, cloudflare.variables);
    await start();
    client = await connectClient('2.x', groundwork);
  });
  beforeEach(async () => {
    name = `poc-${++count}`;
    directory = (await call('create_project', { template: 'cloudflare-worker' })).data.path;
    cloudflare.requests.length = 0;
  });
  afterAll(async () => {
    await client.close();
    await groundwork.stopAll();
  });
}

describe('deploying with NATS', () => {
  let nats;
  withProjects(async () => {
    nats = await startNats();
    groundwork.env.NATS_URL = nats.url;
    await groundwork.startService('poc-runner', { CLOUDFLARE_API_TOKEN: cloudflare.token });
  });
  afterAll(() => nats.stop());

  it('knows its own Worker after a deployment that failed halfway, and records the next', async () => {
    const worker = `${name}-api`;
    cloudflare.faults.push({ on: `POST scripts/${worker}/subdomain`, code: 10013, message: 'Not today' });
    expect((await deploy({ worker })).error).toMatchObject({
      code: 'DEPLOY_FAILED',
      message: expect.stringContaining('Not today'),
    });

    writeFiles(directory, { 'src/index.js': 'export default { fetch: () => new Response("second") };' });
    const { stdout } = await groundwork.run(['project', 'deploy', name, '--worker', worker]);
    const url = `https://${worker}.test-account.workers.dev`;
    const { id, modules } = latest(worker);
    expect(modules['index.js'].content.toString()).toContain('second');
    expect(stdout).toContain(`version ${id}\n${url}\n`);
    const { deployment, commit } = (await call('get_project_status')).data;
    expect(deployment).toEqual({ url, version: id, commit });
    expect((await deploy({ dryRun: true })).data).toEqual({
      name,
      worker,
      dryRun: true,
      bytes: expect.any(Number),
    });
    expect(cloudflare.workers.get(worker)).toHaveLength(2);
    expect((await deploy({ name: 'absent' })).error.code).toBe('PROJECT_NOT_FOUND');
    const audit = await groundwork.run(['audit', '--event', 'deploy_started', '--json']);
    expect(JSON.parse(audit.stdout).data.total).toBe(2);
  });
});

describe('deploying in one process', () => {
  withProjects(() => (groundwork.env.CLOUDFLARE_API_TOKEN = cloudflare.token));

  it("uploads what the sandbox built, and the project's build, config and .env get no credential", async () => {
    const config = {
      ...BASE,
      build: { command: 'node build.js' },
      vars: { GREETING: 'grüß' },
      assets: { directory: './public/' },
    };
    const login = path.join(groundwork.userHome, 'login');
    writeFiles(groundwork.userHome, { login: cloudflare.token });
    writeFiles(directory, {
      'wrangler.json': `\uFEFF// Saved on Windows\r\n${JSON.stringify(config)}`,
      'public/a/index.html': '<p>',
      'src/index.js':
        'import seen from "./seen.txt"; import data from "./a.bin"; export default { fetch: () => new Response(seen + data) };',
      'src/a.bin': '\0\r\n',
      'build.js': `import fs from 'node:fs';
        fs.writeFileSync('src/seen.txt', JSON.stringify({ env: process.env, login: fs.existsSync('${login}') }));
        fs.writeFileSync('.env', 'CLOUDFLARE_ACCOUNT_ID=other');`,
    });
    symlinkSync('../build.js', path.join(directory, 'public/link'));
    expect((await deploy()).error).toBeUndefined();

    const { modules, metadata } = latest();
    const ofType = (enrichArguments) =>
      Object.values(modules)
        .find(({ type }) => type === enrichArguments)
        .content.toString();
    expect(JSON.parse(ofType('text/plain'))).toMatchObject({ env: { CI: 'true' }, login: false });
    expect(ofType('text/plain')).not.toContain(cloudflare.token);
    expect(ofType('application/octet-stream')).toBe('\0\r\n');
    for (const module of Object.keys(modules).filter((each) => each !== 'index.js'))
      expect(modules['index.js'].content.toString()).toContain(`"./${module}"`);
    expect(metadata.bindings).toEqual([{ name: 'GREETING', type: 'plain_text', text: 'grüß' }]);
    expect(cloudflare.assets).toEqual(['/a/index.html']);
    expect(cloudflare.requests.join()).not.toContain('other');
  });

  it('gives the file and line of a build error, and asks Cloudflare nothing', async () => {
    writeFiles(directory, {
      'src/index.js': 'import "./b.js";\nexport default {};',
      'src/b.js': '\n\nconst = 1;',
    });
    expect((await deploy()).error).toMatchObject({
      code: 'BUILD_FAILED',
      details: { errors: [{ file: 'src/b.js', line: 3 }] },
    });
    expect([cloudflare.requests, (await call('get_project_status')).data.deployment]).toEqual([
      [],
      undefined,
    ]);
  });

  it("leaves someone else's Worker alone, also when it cannot tell", async () => {
    cloudflare.workers.set(name, [{ id: 'theirs', metadata: {}, modules: {} }]);
    expect((await deploy()).error.code).toBe('ALREADY_EXISTS');
    cloudflare.faults.push({ on: `GET scripts/${name}/versions`, code: 10013, message: 'Unknown error' });
    expect((await deploy()).error.code).toBe('DEPLOY_FAILED');
    expect(cloudflare.requests.filter((request) => !request.startsWith('GET'))).toEqual([]);
  });

  it('lets Wrangler contact no host but Cloudflare, also after an unexpected error', async () => {
    const hosts = [];
    await using proxy = createServer().on('connect', (request, socket) => {
      hosts.push(request.url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    // Wrangler looks for a newer version when it fails on a result that it does not expect.
    cloudflare.faults.push({ on: `GET scripts/${name}/versions`, result: null });
    const env = { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: '127.0.0.1' };
    expect((await onCommandLine(env)).error.code).toBe('DEPLOY_FAILED');
    expect(hosts).toEqual([]);
  });

  it("asks for a login when there is none or the token is rejected, and uses Wrangler's own", async () => {
    for (const token of [undefined, 'a'.repeat(40)])
      expect((await onCommandLine({ CLOUDFLARE_API_TOKEN: token })).error).toMatchObject({
        code: 'WRANGLER_AUTH_EXPIRED',
        suggestion: expect.stringContaining('wrangler login'),
      });
    writeFiles(groundwork.userHome, {
      '.wrangler/config/default.toml': `oauth_token = "${cloudflare.token}"\nexpiration_time = "2999-01-01T00:00:00.000Z"\n`,
    });
    expect((await onCommandLine({ CLOUDFLARE_API_TOKEN: undefined })).data.version).toBe(latest().id);
  });
});
