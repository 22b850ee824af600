import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { getResultBytes } from '@groundwork/contracts';
import { createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { openHandbook } from './fixtures/open-handbook';

const kind = 'processes';

async function openFiles(files, options = {}) {
  const root = createTempDirectory(files);
  const handbook = await openHandbook(root, { env: { PROCESS_DIR: '.' }, ...options });
  return {
    root,
    handbook,
    list: (cursor?) => handbook.list({ kind, cursor }),
    get: (name, part = {}) => handbook.get({ kind, name, ...part }),
    search: async (query) => (await handbook.search({ query, limit: 50 })).results.map(({ name }) => name),
  };
}

const expectError = (code, rest = {}) => expect.objectContaining({ code, ...rest });

describe('names', () => {
  it("give a README or an index its directory's name", async () => {
    const readmes = Array.from({ length: 42 }, (_, n) => [`team/${n}/README.md`, `Team ${n}`]);
    const { list, get } = await openFiles({
      ...Object.fromEntries(readmes),
      'ops/index.md': 'Ops',
      'README.md': 'Top',
    });
    expect(list().total).toBe(44);
    const requestedName = ['team/7', 'team/7/README', 'team/7/README.md', 'ops', 'readme'];
    expect(requestedName.map((name) => get(name).content)).toEqual([
      'Team 7',
      'Team 7',
      'Team 7',
      'Ops',
      'Top',
    ]);
  });

  it('are ambiguous when two files share one', async () => {
    const { get } = await openFiles({ 'a/charter.md': '', 'b/charter.md': '' });
    expect(() => get('charter')).toThrow(
      expectError('AMBIGUOUS_NAME', { details: { candidates: ['a/charter', 'b/charter'] } }),
    );
  });

  it('prefer an exact match, and otherwise use the first match with a warning', async () => {
    const warnings = [];
    const names = ['Deploy', 'deploy', 'on-call', 'on_call'];
    // The extension keeps the two files distinct on a case-insensitive file system.
    const files = Object.fromEntries(
      names.map((name) => [`${name}.${name === 'deploy' ? 'mdx' : 'md'}`, name]),
    );
    const { list, get } = await openFiles(files, { warn: (message) => warnings.push(message) });
    expect(list().documents.map(({ name }) => name)).toEqual(names);
    expect(names.map((name) => get(name).content)).toEqual(names);
    expect(warnings).toEqual([]);
    expect([get('On Call').name, get('DEPLOY').name]).toEqual(['on-call', 'Deploy']);
    expect(warnings).toEqual([
      expect.stringContaining('on-call and on_call'),
      expect.stringContaining('Deploy'),
    ]);
  });

  it.each([
    ['🚀.md', '🚀'],
    ['cafe\u0301.md', 'caf\u00e9'],
    ['caf\u00e9.md', 'cafe\u0301'],
    ['LOUD.MD', 'loud'],
    ['long.markdown', 'long'],
    ['component.mdx', 'component'],
  ])('list, find and search %s', async (file, requestedName) => {
    const { list, get, search } = await openFiles({
      [file]: 'Zebra',
      '🔥.md': 'Other',
      'notes.txt': 'Zebra',
    });
    const { name } = path.parse(file);
    expect(list().total).toBe(2);
    expect(get(requestedName)).toMatchObject({ name, title: name, path: file });
    expect([await search('zebra'), await search(requestedName)]).toEqual([[name], [name]]);
  });

  it('include the file name, the front matter name and the title', async () => {
    const { get } = await openFiles({ 'x/code-review.md': '---\nname: 404\n---\n# Reading a change!' });
    for (const name of ['Code Review', '404', 'reading-a-change'])
      expect(get(name).name).toBe('x/code-review');
  });

  it('prefer the exact file name to one that differs in punctuation', async () => {
    const { get } = await openFiles({ 'notes/v1.2.md': 'Old', 'notes/v12.md': 'New' });
    expect([get('v1.2').content, get('V12.md').content]).toEqual(['Old', 'New']);
  });

  it('include the path that an editor or a shell passes, and any suffix of it', async () => {
    const files = {
      'docs/ops/slack/records.md': 'Slack',
      'docs/ops/mail/records.md': 'Mail',
      'records.md': 'Outside',
    };
    const { root, get } = await openFiles(files, { env: { PROCESS_DIR: 'docs' } });
    for (const name of [
      'docs/ops/slack/records.md',
      './ops/slack/records.md',
      `${root}/docs/ops/slack/records.md`,
      'slack/records',
    ])
      expect(get(name).content).toBe('Slack');
    for (const name of ['../records.md', `${root}/records.md`, 'lack/records'])
      expect(() => get(name)).toThrow(expectError('PROCESS_NOT_FOUND'));
  });

  it('are suggested nearest first, up to 50, for an unknown name', async () => {
    const others = Array.from({ length: 60 }, (_, n) => [`note-${n}.md`, '']);
    const { get } = await openFiles({ ...Object.fromEntries(others), 'z/release.md': '' });
    const available = ['z/release', ...Array(49).fill(expect.any(String))];
    expect(() => get('relaese')).toThrow(
      expectError('PROCESS_NOT_FOUND', { details: { available, total: 61 } }),
    );
  });

  it('are distinct, and each finds its own file', async () => {
    const options = (...choices) => fc.constantFrom(...choices);
    const file = fc
      .tuple(
        options('', 'a/', 'a-/', 'a/index/'),
        options('a', 'a_', 'a.md', 'README', 'index'),
        options('.md', '.mdx'),
      )
      .map((parts) => parts.join(''));
    await fc.assert(
      fc.property(fc.uniqueArray(file, { maxLength: 20, size: 'max' }), async (files) => {
        const { handbook, list, get } = await openFiles(
          Object.fromEntries(files.map((name) => [name, name])),
        );
        const contents = list().documents.map(({ name }) => get(name).content);
        expect(contents.sort()).toEqual(files.toSorted());
        await handbook.close();
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});

describe('a document', () => {
  const clean = '---\ntitle: Deploy\ndescription: How\nowner: ops\n---\n\nFirst\nZebra\n';

  it.each([
    ['a clean file', clean],
    ['a byte-order mark', `\ufeff${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['TOML', '+++\ntitle = "Deploy"\ndescription = "How"\nowner = "ops"\n+++\n\nFirst\nZebra\n'],
  ])('reads the same with %s', async (_case, text) => {
    const { handbook, get } = await openFiles({ 'a.md': text });
    expect(get('a')).toEqual({
      name: 'a',
      title: 'Deploy',
      description: 'How',
      path: 'a.md',
      metadata: { owner: 'ops' },
      content: '\nFirst\nZebra\n',
      modifiedAt: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect((await handbook.search({ query: 'ebr', limit: 1 })).results).toMatchObject([{ line: 8 }]);
  });

  it.each([
    '---\ntitle: Release: hotfix\n---\nText',
    '---\ntitle: hotfix\n\nText',
    '---\n**A hotfix banner**\n---\nText',
    '---js\n{ title: (globalThis.executed = "hotfix") }\n---\nText',
  ])('stays readable and searchable, with a warning, when it opens with %j', async (text) => {
    const { list, get, search } = await openFiles({ 'a.md': text });
    expect(get('a')).toMatchObject({ title: 'a', description: '', content: text });
    expect(await search('hotfix')).toEqual(['a']);
    expect(list().warnings).toEqual([{ path: 'a.md', message: expect.stringContaining('front matter') }]);
    expect(globalThis.executed).toBeUndefined();
  });

  it('returns one section, or lists its sections for an unknown one', async () => {
    const { get } = await openFiles({ 'a.md': '# A\n## Roll back\nRevert.\n### Data\nRestore.\n## Next\n' });
    expect(get('a', { section: '## roll-back' }).content).toBe('## Roll back\nRevert.\n### Data\nRestore.');
    expect(() => get('a', { section: 'Nope' })).toThrow(
      expectError('VALIDATION_ERROR', { details: { sections: ['A', 'Roll back', 'Data', 'Next'] } }),
    );
  });

  it('returns only the section that matches most closely', async () => {
    const { get } = await openFiles({ 'a.md': '## Step 1.2\nx\n## Step 12\ny\n## C++\np\n## C#\ns' });
    expect(['## Step 12', 'step-12', '## C#'].map((section) => get('a', { section }).content)).toEqual([
      '## Step 12\ny',
      '## Step 12\ny',
      '## C#\ns',
    ]);
  });

  it.each(['LE', 'BE'])('saved as UTF-16%s with a byte-order mark is read as in UTF-8', async (order) => {
    const text = '---\r\ntitle: Café 🚀\r\n---\r\n## Steps\r\nFeed the zebra';
    const { root, list, get, search } = await openFiles({ 'a.md': text });
    const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
    writeFileSync(path.join(root, 'b.md'), order === 'BE' ? bytes.swap16() : bytes);
    expect(list().warnings).toBeUndefined();
    expect(get('b', { section: 'steps' })).toMatchObject({ title: 'Café 🚀', content: get('a').content });
    expect(await search('the zebra')).toEqual(['a', 'b']);
  });

  it.each(['utf16le', 'latin1'])(
    'saved as %s with no byte-order mark is reported, since its words may not be found',
    async (encoding) => {
      const { root, list, get } = await openFiles({ 'sound.md': 'Caf\u00e9 \ufffd' });
      writeFileSync(path.join(root, 'old.md'), '# Caf\u00e9 rules', encoding);
      expect(list().warnings).toEqual([
        { path: 'old.md', message: expect.stringContaining('Save it as UTF-8') },
      ]);
      expect(get('old').warning).toMatch(/^From line 1 .*UTF-8/);
      expect(get('old').content).toContain(' rules');
    },
  );

  it('is returned in one page if it fits the result limit', async () => {
    const files = { 'a.md': 'line\n'.repeat(500) };
    const size = getResultBytes((await openFiles(files)).get('a'));
    expect((await openFiles(files, { limits: { resultBytes: size } })).get('a').nextCursor).toBeUndefined();
    expect((await openFiles(files, { limits: { resultBytes: size - 1 } })).get('a').nextCursor).toBeDefined();
  });

  it.each(['a line\n', '🚀', '"\\\u0001'])(
    'of many %j is returned in pages that fit the result limit',
    async (unit) => {
      const text = unit.repeat(3000);
      const { handbook, get } = await openFiles({ 'a.md': text }, { limits: { resultBytes: 2001 } });
      const parts = [get('a')];
      while (parts.at(-1).nextCursor) parts.push(get('a', { cursor: parts.at(-1).nextCursor }));
      expect(parts.map(({ content }) => Buffer.from(content).toString()).join('')).toBe(text);
      expect(Math.max(...parts.map(getResultBytes))).toBeLessThanOrEqual(2001);
      expect(() => get('a', { cursor: '5.000000000000' })).toThrow(expectError('VALIDATION_ERROR'));
      expect(() => handbook.readResource({ kind, name: 'a' })).toThrow(expectError('TOO_LARGE'));
    },
  );

  it('rejects the cursor of another document, tool or section', async () => {
    const text = `# One\n${'line\n'.repeat(900)}# Two\n`;
    const env = { PROCESS_DIR: '.', CHECKLIST_DIR: '.' };
    const { get, list } = await openFiles(
      { 'a.md': text, 'b.md': text },
      { env, limits: { resultBytes: 2001 } },
    );
    const cursor = get('a').nextCursor;
    expect(get('A.md', { cursor }).content).toMatch(/^line/);
    for (const call of [
      () => get('b', { cursor }),
      () => get('a', { cursor, kind: 'checklists' }),
      () => get('a', { cursor, section: 'One' }),
      () => list(cursor),
    ])
      expect(call).toThrow(expectError('VALIDATION_ERROR'));
  });

  it('that is deleted before it is read does not affect other documents', async () => {
    const { root, get, search } = await openFiles({ 'a.md': 'Zebra', 'b.md': 'Zebra' });
    get('a');
    rmSync(path.join(root, 'b.md'));
    expect(() => get('b')).toThrow(expectError(expect.stringMatching(/UNAVAILABLE|NOT_FOUND/)));
    expect(await search('zebra')).toEqual(['a']);
  });
});

describe('a list', () => {
  it('is returned in pages of 300', async () => {
    const { list } = await openFiles(
      Object.fromEntries(Array.from({ length: 301 }, (_, n) => [`${1000 + n}.md`, ''])),
    );
    const first = list();
    expect([first.documents.length, first.total]).toEqual([300, 301]);
    expect(list(first.nextCursor)).toEqual({
      documents: [{ name: '1300', title: '1300', description: '', path: '1300.md' }],
      total: 301,
    });
    expect(() => list('nonsense')).toThrow(expectError('VALIDATION_ERROR'));
  });

  it('rejects the cursor of another directory, kind or handbook', async () => {
    const pages = Object.fromEntries(Array.from({ length: 301 }, (_, n) => [`z/${1000 + n}.md`, '']));
    const { handbook, get } = await openFiles(
      { ...pages, 'a/x.md': '' },
      { env: { PROCESS_DIR: '.', CHECKLIST_DIR: '.' } },
    );
    const other = await openFiles({ 'z/x.md': '' });
    const request = { kind, folder: 'z', cursor: handbook.list({ kind, folder: 'z' }).nextCursor };
    expect(handbook.list({ ...request, folder: './z/' }).documents).toMatchObject([{ name: 'z/1300' }]);
    for (const call of [
      () => handbook.list({ ...request, folder: 'a' }),
      () => handbook.list({ ...request, folder: undefined }),
      () => handbook.list({ ...request, kind: 'checklists' }),
      () => handbook.list({ ...request, cursor: request.cursor.slice(0, -1) }),
      () => other.handbook.list(request),
      () => get('a/x', { cursor: request.cursor }),
    ])
      expect(call).toThrow(expectError('VALIDATION_ERROR'));
  });

  it.each(['Ops Team', 'ops-team/', './Ops Team', '/ops_team'])(
    'can be filtered by the directory "%s"',
    async (directory) => {
      const { handbook } = await openFiles({
        'Ops Team/README.md': '',
        'Ops Team/db/restore.md': '',
        'Ops Teams.md': '',
        'hr/Ops Team/pay.md': '',
      });
      expect(handbook.list({ kind, folder: directory })).toMatchObject({
        documents: [{ name: 'Ops Team' }, { name: 'Ops Team/db/restore' }],
        total: 2,
      });
    },
  );

  it('prefers the exact directory name, and accepts a suffix of its path on disk', async () => {
    const directories = ['c', 'c#', 'c++', 'v1.1', 'v11', '🔥', '🚀'].map((name) => `docs/${name}`);
    const { root, handbook } = await openFiles(
      Object.fromEntries(directories.map((directory) => [`${directory}/a.md`, ''])),
    );
    const listDirectories = (directory) =>
      handbook.list({ kind, folder: directory }).documents.map(({ name }) => path.dirname(name));
    for (const directory of directories) expect(listDirectories(directory)).toEqual([directory]);
    expect(['DOCS/C++', 'c++', `${root}/docs/c++`, 'docs/*'].map(listDirectories)).toEqual([
      ['docs/c++'],
      ['docs/c++'],
      ['docs/c++'],
      [],
    ]);
  });

  it('suggests directories when the requested one has no documents', async () => {
    const { handbook } = await openFiles({ 'ops/db/a.md': '', 'ops/b.md': '', 'hr/c.md': '', 'd.md': '' });
    expect(handbook.list({ kind, folder: 'opps' })).toEqual({
      documents: [],
      total: 0,
      message: 'No procedure is in the directory "opps". Omit folder, or use one of: hr, ops, ops/db.',
    });
    expect(['', '.', '/'].map((directory) => handbook.list({ kind, folder: directory }).total)).toEqual([
      4, 4, 4,
    ]);
  });

  it('has a message when the directory is empty', async () => {
    const { list } = await openFiles({});
    expect(list()).toEqual({
      documents: [],
      total: 0,
      message: expect.stringContaining('no procedures yet'),
    });
  });

  it('skips and reports a document that is over the limit', async () => {
    const { list } = await openFiles(
      { 'big.md': 'x'.repeat(11), 'small.md': 'x' },
      { limits: { documentBytes: 10 } },
    );
    expect(list()).toMatchObject({
      documents: [{ name: 'small' }],
      warnings: [{ path: 'big.md', message: expect.stringContaining('limits.documentBytes') }],
    });
  });

  it('gives the reason when a skipped document is requested', async () => {
    const { get } = await openFiles(
      { 'ops/big.md': 'x'.repeat(101), 'a.md': 'x' },
      { limits: { documentBytes: 100 } },
    );
    for (const name of ['ops/big', 'Big.md'])
      expect(() => get(name)).toThrow(
        expectError('PROCESS_NOT_FOUND', {
          suggestion: expect.stringMatching(/ops\/big\.md.*limits\.documentBytes/),
        }),
      );
  });

  it('rejects a directory with too many files', async () => {
    const { list } = await openFiles({ 'a.md': '', 'b.md': '' }, { limits: { projectFiles: 1 } });
    expect(list).toThrow(expectError('TOO_LARGE'));
  });
});
