import { listWorkspaces } from './workspaces';

const DIRECTORIES = ['apps/web', 'apps/web/fixture', 'packages/a', 'packages/b'];
const listDirectories = (path, text) =>
  listWorkspaces(
    new Map(
      [[path, text], ...DIRECTORIES.map((directory) => [`${directory}/package.json`, '{}'])].map(
        ([name, content]) => [name, { kind: 'plain', content: Buffer.from(content) }],
      ),
    ),
  ).map(({ directory }) => directory);

it.each([
  [['packages/*'], ['packages/a', 'packages/b']],
  [['./apps/web/'], ['apps/web']],
  [['apps/**'], ['apps/web', 'apps/web/fixture']],
  [{ packages: ['*/*', '!packages/b'] }, ['apps/web', 'packages/a']],
  [['../*'], []],
])('selects the workspaces %j', (workspaces, expected) => {
  expect(listDirectories('package.json', JSON.stringify({ workspaces }))).toEqual(expected);
});

it('reads pnpm-workspace.yaml', () => {
  expect(listDirectories('pnpm-workspace.yaml', "packages:\n  - 'apps/*'\n")).toEqual(['apps/web']);
});

it('rejects a pattern with braces by name', () => {
  expect(() => listDirectories('package.json', '{"workspaces":["{apps,packages}/*"]}')).toThrow(
    '{apps,packages}/*',
  );
});
