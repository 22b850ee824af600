import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createTempDirectory, runGitSync, waitUntil, writeFiles } from '@groundwork/testing';
import { openHandbook } from './fixtures/open-handbook';

const kind = 'processes';
const listNames = (handbook) => handbook.list({ kind }).documents.map(({ name }) => name);

describe('secrets in a page', () => {
  const TOKEN = `ghp_${'x7Kq2Zp9W'.repeat(4)}`;
  const createPage = (token, password) =>
    [
      '---',
      `title: ${token} rotation`,
      `description: Deploy with ${token}`,
      `tags: [release, ${token}]`,
      'database:',
      `  password: ${password}`,
      '---',
      `## Use ${token}`,
      '-----BEGIN PRIVATE KEY-----',
      'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC',
      '-----END PRIVATE KEY-----',
      `Connect to postgres://admin:${password}@db.example.com/app`,
      'Feed the zebra.',
    ].join('\n');

  async function openPage(token = TOKEN, password = 'tuskedgiant') {
    const page = createPage(token, password);
    const root = createTempDirectory({ 'processes/a.md': page, 'checklists/a.md': page });
    return { root, handbook: await openHandbook(root) };
  }

  it.each(['processes', 'checklists'])('are masked in every result for %s', async (kind) => {
    const { handbook } = await openPage();
    expect(handbook.list({ kind }).documents).toMatchObject([{ title: '[secret] rotation' }]);
    const document = handbook.get({ kind, name: 'a' });
    expect(document).toMatchObject({
      title: '[secret] rotation',
      description: 'Deploy with [secret]',
      metadata: { tags: 'release, [secret]', database: '[secret]' },
      content: expect.stringContaining('postgres://admin:[secret]@db.example.com/app'),
    });
    const results = [
      document,
      handbook.get({ kind, name: 'a', section: 'Use [secret]' }),
      handbook.list({ kind }),
      handbook.listResources({ kind }),
      handbook.readResource({ kind, name: 'a' }),
      await handbook.search({ query: 'connect postgres' }),
    ];
    expect(JSON.stringify(results)).not.toMatch(/ghp_|tuskedgiant|MIIE/);
  });

  it('leave the line numbers unchanged', async () => {
    const { handbook } = await openPage();
    expect((await handbook.search({ query: 'feed the zebra' })).results).toMatchObject([{ line: 13 }]);
  });

  it('do not influence a search, and are not in the index', async () => {
    const { root, handbook } = await openPage();
    const other = await openPage(`ghp_${'m3Rt8Yv5N'.repeat(4)}`, 'spottedheron');
    for (const query of [TOKEN, TOKEN.slice(0, 7), 'tuskedgiant', 'tusked', 'tuskedgaint', 'admin:t'])
      expect(await handbook.search({ query })).toEqual(await other.handbook.search({ query }));
    await handbook.close();
    const stored = readdirSync(`${root}/.state/indexes`)
      .map((file) => readFileSync(`${root}/.state/indexes/${file}`, 'latin1'))
      .join('');
    expect(stored).toContain('zebra');
    expect(stored).not.toMatch(/tuskedgiant|x7Kq2/i);
  });
});

describe('a page that git ignores', () => {
  const PAGES = {
    'processes/a.md': 'Zebra',
    'processes/b.local.md': 'Zebra',
    'processes/drafts/c.md': 'Zebra',
  };

  it.each([true, false])(
    'is not listed, served, searched or named (repository: %s)',
    async (isRepository) => {
      const root = createTempDirectory({
        ...PAGES,
        '.gitignore': '*.local.md',
        'processes/.gitignore': 'drafts/',
      });
      if (isRepository) runGitSync(root, ['init']);
      const handbook = await openHandbook(root);
      expect(listNames(handbook)).toEqual(['a']);
      expect(() => handbook.get({ kind, name: 'b.local' })).toThrow(
        expect.objectContaining({ code: 'PROCESS_NOT_FOUND' }),
      );
      expect((await handbook.search({ query: 'zebra' })).results).toMatchObject([{ name: 'a' }]);
      expect(JSON.stringify([handbook.list({ kind }), handbook.health()])).not.toMatch(/b\.local|drafts/);
    },
  );

  it('follows changes of the rules and of the tracked files', async () => {
    const root = createTempDirectory(PAGES);
    runGitSync(root, ['init']);
    const handbook = await openHandbook(root);
    expect(listNames(handbook)).toEqual(['a', 'b.local', 'drafts/c']);
    writeFiles(root, { '.gitignore': '*.local.md' });
    expect(listNames(handbook)).toEqual(['a', 'drafts/c']);
    writeFiles(root, { '.git/info/exclude': 'a.md' });
    expect(listNames(handbook)).toEqual(['drafts/c']);
    runGitSync(root, ['add', '--force', 'processes/b.local.md']);
    expect(listNames(handbook)).toEqual(['b.local', 'drafts/c']);
    writeFiles(root, { 'processes/drafts/.gitignore': '*' });
    await waitUntil(() => expect(listNames(handbook)).toEqual(['b.local']));
  });

  it.each([
    ['processes/', 'processes', ['a', 'b.local', 'drafts/c']],
    ['processes/**', 'processes', ['a', 'b.local', 'drafts/c']],
    ['processes/*\n!a.md', 'processes', ['a']],
    ['*.md\ndrafts', 'processes', []],
    ['processes/', 'processes/drafts', ['c']],
    ['drafts\n*.local.md', 'processes:processes/drafts', ['a', 'drafts/c']],
    ['*.local.md', 'processes/b.local.md', ['b.local']],
  ])('under the rules %j, with %s configured, gives the list %j', async (rules, PROCESS_DIR, expected) => {
    const root = createTempDirectory({ ...PAGES, '.gitignore': rules });
    runGitSync(root, ['init']);
    expect(listNames(await openHandbook(root, { env: { PROCESS_DIR } }))).toEqual(expected);
  });

  it('is not served through a link', async () => {
    const root = createTempDirectory({
      ...PAGES,
      'notes/d.md': '',
      '.gitignore': 'notes\ndrafts\n*.local.md',
    });
    symlinkSync('../notes', `${root}/processes/directory`);
    symlinkSync('../notes/d.md', `${root}/processes/file.md`);
    symlinkSync('b.local.md', `${root}/processes/alias.md`);
    expect(listNames(await openHandbook(root))).toEqual(['a']);
  });
});

it('serves another worktree only when it is configured', async () => {
  const root = createTempDirectory({ 'docs/a.md': '' });
  runGitSync(root, ['init']);
  runGitSync(root, ['add', '.']);
  runGitSync(root, ['commit', '--message=Start']);
  runGitSync(root, ['worktree', 'add', 'docs/old']);
  const listConfigured = async (PROCESS_DIR) => listNames(await openHandbook(root, { env: { PROCESS_DIR } }));
  expect(await listConfigured('.')).toEqual(['docs/a']);
  expect(await listConfigured('docs')).toEqual(['a']);
  expect(await listConfigured('docs/old')).toEqual(['docs/a']);
});
