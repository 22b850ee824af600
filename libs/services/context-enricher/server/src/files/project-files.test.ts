import {
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { loadServiceSettings } from '@groundwork/config';
import manifest from '@groundwork/context-enricher/contract';
import { createLogger } from '@groundwork/telemetry';
import { createTempDirectory, waitUntil, writeFiles } from '@groundwork/testing';
import * as fc from 'fast-check';
import { ProjectFiles } from './project-files';

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((source) => source.onApplicationShutdown())));

async function openProject(root, { home = createTempDirectory(), limits = {} } = {}) {
  const settings = await loadServiceSettings(manifest, { project: root }, { GROUNDWORK_HOME: home });
  const source = new ProjectFiles(
    { ...settings, limits: { ...settings.limits, ...limits } },
    createLogger('silent'),
  );
  opened.push(source);
  const runQuery = (question, context = {}, overrides = {}) =>
    source.query(
      { root, question, limit: 5, ...overrides },
      { signal: new AbortController().signal, progress: () => undefined, ...context },
    );
  const paths = async (question) => (await runQuery(question)).evidence.map((item) => item.path);
  return { source, runQuery, paths };
}

test('follows edits, new directories and removals', async () => {
  const root = createTempDirectory({ 'a.py': 'walrus = 1' });
  const { paths } = await openProject(root);
  expect(await paths('walrus')).toEqual(['a.py']);
  writeFiles(root, { 'a.py': 'heron = 1', 'new/deep/b.go': 'var walrus = 2' });
  await waitUntil(async () => expect(await paths('walrus')).toEqual(['new/deep/b.go']));
  rmSync(path.join(root, 'new'), { recursive: true });
  await waitUntil(async () => expect(await paths('walrus')).toEqual([]));
});

test('lists markdown files, with the same map until one of them changes', async () => {
  const root = createTempDirectory({
    '.gitignore': 'out',
    'docs/a.md': '# A',
    'out/b.md': '# B',
    'c.ts': '',
  });
  const { source, paths } = await openProject(root);
  const first = await source.listMarkdownFiles(root);
  expect([...first.keys()]).toEqual(['docs/a.md']);

  writeFiles(root, { 'c.ts': 'walrus' });
  await waitUntil(async () => expect(await paths('walrus')).toEqual(['c.ts']));
  expect(await source.listMarkdownFiles(root)).toBe(first);

  writeFiles(root, { 'docs/a.md': '# Another' });
  await waitUntil(async () => expect(await source.listMarkdownFiles(root)).not.toEqual(first));
});

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const CODE =
  'import os\n\n\ndef verify_webhook(body):\n    # Grüße\n    return sign(body)\n\n\ndef other():\n    a = 1\n    return a\n';

test.each([
  ['plainly', CODE],
  ['with a byte order mark and CRLF', `\ufeff${CODE.replaceAll('\n', '\r\n')}`],
  ['with CR alone', CODE.replaceAll('\n', '\r')],
])('cites the whole declaration, and its exact lines, of a file saved %s', async (_, content) => {
  const { runQuery } = await openProject(createTempDirectory({ 'hooks.py': content }));
  expect((await runQuery('where do we verify webhooks?')).evidence).toEqual([
    {
      source: 'files',
      path: 'hooks.py',
      startLine: 4,
      endLine: 6,
      title: 'verify_webhook',
      excerpt: CODE.split('\n').slice(3, 6).join('\n'),
    },
  ]);
});

test.each(['web/_auth.py', '_auth.py', 'what does ./web/_auth.py do?'])(
  'ranks first the file that %j names',
  async (question) => {
    const root = createTempDirectory({
      'web/_auth.py': 'def flow():\n    pass\n',
      'docs/auth.md': '# Auth in web\n\nWhat does ./web/_auth.py do? See web/_auth.py, or auth.py.',
    });
    const { evidence, confidence } = await (await openProject(root)).runQuery(question);
    expect(evidence[0].path).toBe('web/_auth.py');
    expect(confidence).toBeGreaterThanOrEqual(0.6);
  },
);

test('has high confidence in a declaration about the question, and low confidence in an incidental mention', async () => {
  const steps = Array.from({ length: 200 }, (_, n) => [
    `steps/s${n}.py`,
    `def step${n}(response):\n    return response`,
  ]);
  const { runQuery } = await openProject(
    createTempDirectory({
      ...Object.fromEntries(steps),
      'hooks.py': CODE,
      'notes.md': 'Other packages add tracing, retries, a cache of each response, and mocks.',
    }),
  );
  expect((await runQuery('where do we verify webhooks?')).confidence).toBeGreaterThanOrEqual(0.6);
  expect((await runQuery('where do we cache responses?')).confidence).toBeLessThan(0.6);
});

test('quotes the matching part of a long declaration or a long line', async () => {
  const steps = '  step();\n'.repeat(150);
  const filler = 'Some words that fill the line. '.repeat(200);
  const files = {
    'a.js': `function long() {\n${steps}  walrus();\n${steps}}\n`,
    'b.md': `${filler}A heron. ${filler}`,
  };
  const { runQuery } = await openProject(createTempDirectory(files));
  const [{ startLine, endLine, title, excerpt }] = (await runQuery('walrus')).evidence;
  expect(title).toBe('long');
  expect(excerpt).toContain('walrus');
  expect(excerpt.split('\n')).toEqual(files['a.js'].split('\n').slice(startLine - 1, endLine));
  expect((await runQuery('heron')).evidence[0].excerpt).toMatch(/^….{1,900}A heron\..{1,1600}…$/);
});

test('answers a question that repeats a non-Latin word, from a file that also repeats it', async () => {
  const { paths } = await openProject(createTempDirectory({ 'a.md': `конец\n\n${'я '.repeat(200)}` }));
  expect(await paths(`${'я '.repeat(35)}конец`)).toEqual(['a.md']);
});

test('treats no character of a question as syntax', async () => {
  const { runQuery } = await openProject(
    createTempDirectory({ 'a.py': 'def walrus():\n    pass', 'b.md': 'C++ and C#' }),
  );
  const syntax = fc.constantFrom(...'"\'`()[]{}*+?^$|\\/.-_#\0\ud800'.split(''), 'C++', '1', ' NOT ');
  const noise = fc.array(fc.oneof(syntax, fc.string({ unit: 'binary', maxLength: 3 })), { maxLength: 8 });
  await fc.assert(
    fc.property(noise, async (parts) => {
      const { evidence, confidence } = await runQuery(`walrus ${parts.join('')}`);
      expect(evidence.map((item) => item.path)).toContain('a.py');
      expect(confidence).toBeGreaterThanOrEqual(0);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('skips binary and minified files by their content, but not long lines of prose', async () => {
  const root = createTempDirectory({
    'data.xyz': 'walrus\0',
    'bundle.js': 'var walrus=function(a,b){return(a+b)*a.c[b]};'.repeat(200),
    'notes.md': 'The walrus is a large animal. '.repeat(200),
  });
  const { runQuery } = await openProject(root);
  expect(await runQuery('walrus')).toMatchObject({ evidence: [{ path: 'notes.md' }], filesAnalysed: 1 });
});

const BASE64 = 'iVBORw0KGgoAAAANSUhEUgAA+/9z'.repeat(440);

test.each([
  ['a.py', `import os\nLOGO = "${BASE64}"\nwalrus = 1\n`],
  ['a.md', `# Title\r\n![logo](data:image/png;base64,${BASE64})\r\nThe walrus.\r\n`],
  ['a.ipynb', `{\n "image/png": "${BASE64}",\n "source": ["walrus = 1"]\n}\n`],
  ['b.md', `# Title\n\nThe walrus ![logo](data:image/png;base64,${BASE64}) swims.\n`],
  ['a.js', `${'f(a,b);'.repeat(200)}\n${'g(a,b);'.repeat(200)}\nconst walrus = 1;\n`],
  ['a.txt', `${BASE64}\n${BASE64}\nhttps://example.com/walrus/${'segment/'.repeat(50)}\n`],
])('omits only the encoded lines of %s', async (file, content) => {
  const { runQuery, source } = await openProject(createTempDirectory({ [file]: content }));
  const [{ startLine, excerpt }] = (await runQuery('walrus')).evidence;
  expect(excerpt.split('\n')[3 - startLine]).toContain('walrus');
  expect(excerpt).not.toMatch(/iVBOR|a,b/);
  expect((await source.health())[1].detail).toBe(`Left out the minified or encoded lines of 1: ${file}`);
});

test.each([
  ['UTF-16LE', Buffer.from(`\ufeff${CODE}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${CODE.replaceAll('\n', '\r\n')}`, 'utf16le').swap16()],
])('reads %s with a byte-order mark as it reads UTF-8', async (_, bytes) => {
  const root = createTempDirectory();
  writeFileSync(`${root}/hooks.py`, bytes);
  const { runQuery, source } = await openProject(root);
  const expected = await (
    await openProject(createTempDirectory({ 'hooks.py': CODE }))
  ).runQuery('verify webhooks');
  expect(await runQuery('verify webhooks')).toEqual(expected);
  expect(await source.health()).toHaveLength(1);
});

test('names every skipped or misread text file in health, before any search and after an edit', async () => {
  const bundles = Array.from({ length: 8 }, (_, n) => `bundle${n}.js`);
  const root = createTempDirectory({
    ...Object.fromEntries(bundles.map((file) => [file, 'f(a,b);'.repeat(400)])),
    '.gitignore': '.env',
    '.env': '',
    'go.sum': '',
    'logo.png': '',
    'valid.md': '\ufffd',
  });
  writeFileSync(`${root}/latin.py`, 'walrus = "café"', 'latin1');
  writeFileSync(`${root}/wide.py`, 'walrus = 1', 'utf16le');
  const { source, paths } = await openProject(root);
  const listNames = async () =>
    (await source.health()).slice(1).map(({ status, detail }) => [status, detail.split(': ')[1]]);
  const skipped = [
    ['ok', 'wide.py'],
    ['ok', bundles.join(', ')],
    ['ok', 'go.sum'],
  ];
  expect(await listNames()).toEqual([['warning', 'latin.py'], ...skipped]);
  expect(await paths('walrus')).toEqual(['latin.py']);
  writeFiles(root, { 'latin.py': 'walrus = "café"' });
  await waitUntil(async () => expect(await listNames()).toEqual(skipped));
});

test('keeps secrets out of answers and out of the index', async () => {
  const home = createTempDirectory();
  const material = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC';
  const root = createTempDirectory({
    '.env': 'WALRUS_PASSWORD=tuskedgiant',
    'a.yaml': `walrus:\n  password: correcthorse\n  note: ${TOKEN}\n`,
    'b.md': `# Walrus ${TOKEN}\n\n-----BEGIN PRIVATE KEY-----\n${`${material}\n`.repeat(90)}-----END PRIVATE KEY-----\nheron`,
  });
  const { runQuery, source } = await openProject(root, { home });
  const { evidence } = await runQuery('walrus password');
  expect(evidence.map((item) => item.path)).toEqual(['a.yaml', 'b.md']);
  expect(evidence[0].excerpt).toBe('walrus:\n  password: [secret]\n  note: [secret]');
  const shown = JSON.stringify([evidence, await runQuery('heron')]);
  for (const secret of [TOKEN, material]) expect(shown).not.toContain(secret);
  for (const secret of ['tuskedgiant', 'correcthorse', 'correcth', TOKEN])
    expect(await runQuery(secret)).toMatchObject({ evidence: [], confidence: 0 });

  await source.onApplicationShutdown();
  const indexes = path.join(home, 'indexes');
  const stored = readdirSync(indexes)
    .map((file) => readFileSync(path.join(indexes, file), 'latin1'))
    .join('');
  expect(stored).toContain('walrus');
  expect(stored).not.toMatch(new RegExp(`tuskedgiant|correcthorse|${TOKEN}|${material}`, 'i'));
  expect(statSync(indexes).mode & 0o077).toBe(0);
});

test('reads nothing through a link that replaces a directory', async () => {
  const root = createTempDirectory({ 'src/a.py': 'walrus = 1' });
  const { paths } = await openProject(root);
  expect(await paths('walrus')).toEqual(['src/a.py']);
  renameSync(`${root}/src`, `${createTempDirectory()}/src`);
  symlinkSync(createTempDirectory({ 'a.py': 'walrus = "outside"' }), `${root}/src`);
  expect(await paths('walrus')).toEqual([]);
});

test('skips a file over the limit, and health names it', async () => {
  const root = createTempDirectory({ 'fits.py': 'walrus = 1', 'large.py': 'walrus = 10' });
  const { paths, source } = await openProject(root, { limits: { sourceFileBytes: 10 } });
  expect(await paths('walrus')).toEqual(['fits.py']);
  expect((await source.health())[1]).toMatchObject({
    status: 'warning',
    detail: expect.stringContaining('large.py'),
  });
});

test('rejects a project over the limit, in a question and in health', async () => {
  const { runQuery, source } = await openProject(createTempDirectory({ a: 'a', b: 'b' }), {
    limits: { projectFiles: 1 },
  });
  await expect(runQuery('walrus')).rejects.toMatchObject({
    suggestion: expect.stringContaining('limits.projectFiles'),
  });
  expect(await source.health()).toMatchObject([{ status: 'failed' }]);
});

test('starts from the stored index, and reads only what changed meanwhile', async () => {
  const home = createTempDirectory();
  const root = createTempDirectory({
    'a.py': 'walrus = 1',
    'b.py': 'walrus = 2',
    'c.py': 'walrus = 3',
    'd.py': 'otter',
  });
  utimesSync(`${root}/a.py`, 1, 1);
  async function restart() {
    const { runQuery, source } = await openProject(root, { home });
    const reports = [];
    const { evidence } = await runQuery('walrus', {
      progress: ({ progress, total }) => reports.push([progress, total]),
    });
    await source.onApplicationShutdown();
    return { reports, paths: evidence.map((item) => item.path) };
  }
  expect(await restart()).toEqual({ reports: [[0, 4]], paths: ['a.py', 'b.py', 'c.py'] });
  expect(await restart()).toEqual({ reports: [], paths: ['a.py', 'b.py', 'c.py'] });

  // The edit keeps the file's size and mtime.
  writeFiles(root, { 'a.py': 'herons = 1' });
  utimesSync(`${root}/a.py`, 1, 1);
  rmSync(`${root}/b.py`);
  expect(await restart()).toEqual({ reports: [[2, 3]], paths: ['c.py'] });
});

describe('while a large project is indexed', () => {
  const COUNT = 6001;
  let root;
  beforeAll(() => {
    root = createTempDirectory(
      Object.fromEntries(Array.from({ length: COUNT }, (_, n) => [`${n % 50}/${n}.py`, `walrus${n} = 1`])),
    );
  });

  test('progress increases, and other calls are handled', async () => {
    const { runQuery, source } = await openProject(root);
    const reports = [];
    let listing;
    const progress = (report) => {
      reports.push(report);
      listing ??= source.listMarkdownFiles(root).then(() => 'listing');
    };
    const pendingResult = runQuery('walrus7', { progress }).then(() => 'answer');
    await waitUntil(() => expect(listing).toBeDefined());
    expect(await Promise.race([listing, pendingResult])).toBe('listing');
    await pendingResult;
    expect(reports).toMatchObject([0, 2000, 4000, 6000].map((done) => ({ progress: done, total: COUNT })));
  });

  test('a call can be cancelled, and the next call uses the complete index', async () => {
    const { runQuery } = await openProject(root);
    const call = new AbortController();
    const progress = () => call.abort(new Error('Given up'));
    await expect(runQuery('walrus7', { signal: call.signal, progress })).rejects.toThrow('Given up');
    expect(await runQuery('walrus7')).toMatchObject({ filesAnalysed: COUNT, evidence: [{ path: '7/7.py' }] });
  });
});

test.each([
  ['what version of python is required', 'docs/install.rst'],
  ['which release raised the required python version', 'CHANGES.rst'],
  ['why was the required python version dropped', 'CHANGES.rst'],
])('prefers a changelog only for a question about a change: %s', async (question, first) => {
  const root = createTempDirectory({
    'CHANGES.rst':
      'Version 2\n---------\n\n- Raised the required Python version. Dropped the older Python.\n',
    'docs/install.rst': 'Setting up\n----------\n\nPython in version 3.10 is required.\n',
  });
  expect((await (await openProject(root)).paths(question))[0]).toBe(first);
});

test.each(['who calls make_reply', 'Where is `app.make_reply()` called?', 'callers of make_reply'])(
  'cites a call, and not the declaration, for: %s',
  async (question) => {
    const declaration =
      'def make_reply(body):\n    """Call it as make_reply(text)."""\n    return Reply(body)\n';
    const caller = 'def finish(view):\n    # Like make_reply(x).\n    return make_reply(view())\n';
    const { evidence } = await (
      await openProject(createTempDirectory({ 'reply.py': declaration, 'run.py': caller }))
    ).runQuery(question);
    expect(evidence[0]).toMatchObject({ path: 'run.py', title: 'finish' });
    expect(
      (await (await openProject(createTempDirectory({ 'reply.py': declaration }))).runQuery(question))
        .confidence,
    ).toBeLessThan(0.6);
  },
);

test('cites a second declaration of the best file if it also covers the whole question', async () => {
  const createDeclaration = (name) =>
    `def ${name}(path):\n    """Loads the walrus, and hands it to whoever asked for it."""\n    return path\n\n\n`;
  const { runQuery } = await openProject(
    createTempDirectory({
      'a.py': ['first', 'second', 'third'].map(createDeclaration).join(''),
      'b.py': 'walrus = 1',
    }),
  );
  const listTitles = async (question) => (await runQuery(question)).evidence.map(({ title }) => title);
  expect(await listTitles('where is the walrus loaded')).toEqual(['first', 'walrus', 'second']);
  expect(await listTitles('where is the third walrus loaded')).toEqual(['third', 'walrus']);
});
