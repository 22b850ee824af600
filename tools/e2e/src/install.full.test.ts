import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import {
  connectClient,
  copyWorkspace,
  createTempDirectory,
  getStubbedPath,
  getTestExecutable,
  RunningProcess,
  WORKSPACE,
} from '@groundwork/testing';

const MINUTES = 60_000;

// npm keeps this machine's registry and cache, but must not take these runs for part of the one that started Jest.
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_config_\w*prefix|init_cwd|git_(dir|index_file))$/i.test(name),
  ),
);

const run = async (cwd, [command, ...args], env = npmEnv) =>
  (await new RunningProcess(command, args, { cwd, env }).succeeded()).stdout;

const sources = {};
let packed;

function createCheckout() {
  const checkout = copyWorkspace();
  symlinkSync(path.join(WORKSPACE, 'node_modules'), path.join(checkout, 'node_modules'));
  return checkout;
}

beforeAll(async () => {
  const repository = createCheckout();
  [packed] = Object.values(
    JSON.parse(await run(repository, [getTestExecutable('npm-12'), 'pack', '--json'])),
  );
  sources.tarball = path.join(repository, packed.filename);
  sources['git URL'] = `git+file://${repository}`;
}, 5 * MINUTES);

describe('the package', () => {
  it('holds the build and its licence notices, and nothing that is tied to a platform', async () => {
    const files = packed.files.map((file) => file.path);
    expect(files).toEqual(
      expect.arrayContaining(['bin/groundwork.js', 'dist/cli.cjs', 'docs/settings.md', 'LICENSE']),
    );
    expect(
      files.filter((file) => !/\.(c?js|json|md|txt)$|^(LICENSE$|templates\/|runners\/)/.test(file)),
    ).toEqual([]);
    expect(packed.bundled).toEqual([]);
    const notices = await run('/', ['tar', '-xzOf', sources.tarball, 'package/dist/THIRD-PARTY-NOTICES.txt']);
    expect(notices).toMatch(/^@nestjs\/core [\d.]+ \(MIT\)\n[^]{0,100}Copyright/m);
  });

  it('holds all that its manual links to', () => {
    const files = packed.files.map((file) => file.path);
    const targets = files
      .filter((file) => /^(docs\/.*|[A-Z]+)\.md$/.test(file))
      .flatMap((page) =>
        [...readFileSync(path.join(WORKSPACE, page), 'utf8').matchAll(/\]\(([^):#]+)[)#]/g)].map(([, link]) =>
          path.join(path.dirname(page), link).replace(/\/$/, ''),
        ),
      );
    expect(targets).toContain('SECURITY.md');
    expect(targets.filter((target) => !files.some((file) => `${file}/`.startsWith(`${target}/`)))).toEqual(
      [],
    );
  });

  it.each(
    ['npm-11', 'npm-12'].flatMap((npm) => [
      [npm, 'checkout', 'globally', ['--global'], 'bin'],
      [npm, 'tarball', 'into a project', [], 'node_modules/.bin'],
      [npm, 'tarball', 'globally', ['--global'], 'bin'],
      [npm, 'git URL', 'into a project', ['--allow-git=root'], 'node_modules/.bin'],
      [npm, 'git URL', 'globally', ['--global', '--allow-git=root'], 'bin'],
    ]),
  )(
    'installs with %s from a %s %s, and searches a handbook',
    async (npm, source, _where, flags, bin) => {
      const prefix = createTempDirectory({ 'package.json': '{}' });
      const npmDirectory = createTempDirectory();
      symlinkSync(getTestExecutable(npm), path.join(npmDirectory, 'npm'));
      const options = [...flags, '--prefix', prefix, '--prefer-offline', '--no-audit', '--no-fund'];
      await run(prefix, ['npm', 'install', ...options, sources[source] ?? createCheckout()], {
        ...npmEnv,
        PATH: `${npmDirectory}:${npmEnv.PATH}`,
      });

      const project = createTempDirectory({
        'processes/rollback.md': '# Rolling back\n\nRevert the release tag.\n',
      });
      const env = { PATH: `${prefix}/${bin}:${getStubbedPath()}`, HOME: createTempDirectory() };
      const groundwork = (...args) => run(project, [`${prefix}/${bin}/groundwork`, ...args], env);
      expect(await groundwork('process', 'search', 'reverting releases')).toMatch(
        /^rollback\.md:3 +Rolling back/,
      );
      expect(await groundwork('connect', 'codex', '--json')).toContain('1 procedure in');
      expect(await groundwork('project', 'create', 'demo', '--json')).toContain('".gitignore"');
    },
    15 * MINUTES,
  );
});

describe('npm start', () => {
  it(
    'serves the example handbook from a fresh clone, and prints a connect command that works',
    async () => {
      const [clone, home] = [copyWorkspace(), createTempDirectory()];
      const env = { ...npmEnv, GROUNDWORK_HOME: home, GROUNDWORK_TOKEN: '', NATS_URL: '' };
      const server = new RunningProcess('npm', ['start', '--', '--port', '0'], { cwd: clone, env });
      try {
        const url = await server.printed(/serving MCP at (http:\/\/127\.0\.0\.1\S+)\n/, 10 * MINUTES);
        const token = readFileSync(path.join(home, 'token'), 'utf8').trim();
        const client = await connectClient('2.x', { url, token });
        const query = 'How do I undo a bad release?';
        const { structuredContent } = await client.callTool({
          name: 'search_processes',
          arguments: { query },
        });
        await client.close();
        expect(structuredContent.data.results[0].name).toBe('rollback');

        const connect = await server.printed(/^ +(.* connect claude-code.*)\n/m);
        expect(await run(clone, ['sh', '-c', connect], { PATH: getStubbedPath(), HOME: home })).toContain(
          'answered a call',
        );
        expect(readFileSync(path.join(home, '.claude.json'), 'utf8')).toContain(
          `"${clone}/examples/handbook"`,
        );
      } finally {
        await server.stop();
      }
    },
    15 * MINUTES,
  );
});
