import { createTempDirectory } from '@groundwork/testing';
import { ProjectDirectory } from '../files/project-directory';
import { readAssets } from './assets';
import { extractModules } from './upload';
import { readWorkerConfig } from './worker-config';
import { findWrangler } from './wrangler';

const parseConfig = (file, text) =>
  readWorkerConfig(new Map([[file, { kind: 'plain', content: Buffer.from(text) }]]));
const matchError = (code, fields = {}) => expect.objectContaining({ code, ...fields });

it.each([
  ['wrangler.json', '{"name": "a", "build": {"command": "x"}, "workers_dev": true, "vars": {"A": "é"}}'],
  ['wrangler.jsonc', '\uFEFF// A comment\r\n{"main": "a.js", "vars": {"A": "é",},}\r\n'],
  ['wrangler.toml', '\uFEFFname = "a"\r\n[vars]\r\nA = "é"\r\n[env.production]\r\nroute = "a"'],
])("uploads only the Worker's own settings from %s", (file, text) => {
  expect(parseConfig(file, text)).toEqual({ file, uploaded: { vars: { A: 'é' } } });
});

it.each([
  ['wrangler.json', '{\n"a" 1}'],
  ['wrangler.toml', 'a = 1\nb ='],
])('reports the line of a syntax error in %s', (file, text) => {
  const details = { errors: [expect.objectContaining({ file, line: 2 })] };
  expect(() => parseConfig(file, text)).toThrow(matchError('BUILD_FAILED', { details }));
});

it.each(['account_id', 'routes', 'kv_namespaces', 'text_blobs', 'workers_dev', 'something_new'])(
  'rejects %s',
  (key) => {
    expect(() => parseConfig('wrangler.json', JSON.stringify({ [key]: false }))).toThrow(
      matchError('FORBIDDEN', { message: expect.stringContaining(key) }),
    );
  },
);

it.each(['../wrangler.json', '../.env', '/a.txt', 'tsconfig.json'])(
  'uploads no module named %s',
  async (name) => {
    const form = new FormData();
    form.set('metadata', '{"main_module": "index.js"}');
    form.set('index.js', new Blob([''], { type: 'application/javascript+module' }));
    form.set(name, new Blob([''], { type: 'text/plain' }));
    await expect(extractModules(Buffer.from(await new Response(form).arrayBuffer()))).rejects.toEqual(
      matchError('FORBIDDEN'),
    );
  },
);

it.each(['', 'x\r\ny'])('throws BUILD_FAILED when the bundle is %j', async (text) => {
  await expect(extractModules(Buffer.from(text))).rejects.toEqual(matchError('BUILD_FAILED'));
});

it('rejects assets outside the project, and assets with a secret', () => {
  const projectDirectory = new ProjectDirectory(
    createTempDirectory({ 'public/.env': 'DB_PASSWORD=correct-horse' }),
  );
  for (const directory of ['..', '.', '/public', 'public/../..'])
    expect(() => readAssets(projectDirectory, { directory })).toThrow(matchError('BUILD_FAILED'));
  expect(() => readAssets(projectDirectory, { directory: 'public' })).toThrow(matchError('FORBIDDEN'));
});

it('throws NOT_CONFIGURED when Wrangler is missing', () => {
  const emptyDirectory = createTempDirectory();
  expect(() =>
    findWrangler({ variables: { PATH: emptyDirectory }, home: emptyDirectory }, emptyDirectory),
  ).toThrow(matchError('NOT_CONFIGURED'));
});
