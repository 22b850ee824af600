import { PromptFiles } from './prompt-files';

const toFiles = (texts) =>
  new Map(Object.entries(texts).map(([path, text]) => [path, { kind: 'plain', content: Buffer.from(text) }]));
const FAILURE = { name: 'adds', testFile: 'test/sum.test.ts', file: 'test/sum.test.ts', message: '1 !== 2' };

it('includes the failing test and its imports first, and offers the other files through a tool', async () => {
  const filler = Object.fromEntries([...Array(50).keys()].map((n) => [`f${n}.md`, 'x'.repeat(10)]));
  const files = toFiles({
    ...filler,
    'src/a/b.ts': 'export const sum = () => 1;',
    'src/a/index.ts': "export * from './b.ts';",
    'test/sum.test.ts': "import { sum } from '../src/a';",
  });

  const promptFiles = new PromptFiles(files, [FAILURE], 85);

  expect([...promptFiles.included.keys()]).toEqual(['test/sum.test.ts', 'src/a/index.ts', 'src/a/b.ts']);
  expect(promptFiles.omittedPaths).toHaveLength(50);
  expect(await promptFiles.tools[0].call({ path: 'f7.md' })).toBe('x'.repeat(10));
});

it('shows no secret and no binary file', () => {
  const token = `ghp_${'aB3dE6gH9'.repeat(4)}`;
  const promptFiles = new PromptFiles(
    toFiles({ '.env': 'A=b', 'logo.png': [0x89, 0x50, 0], 'src/a.js': `const github = '${token}';` }),
    [],
    1000,
  );
  expect([...promptFiles.included.keys()]).toEqual(['src/a.js']);
  expect(promptFiles.included.get('src/a.js')).not.toContain(token);
  expect(promptFiles.tools).toEqual([]);
});

it('shows a file without its byte order mark', () => {
  const files = toFiles({ 'requirements.txt': Buffer.from('\ufefffastapi') });
  expect(new PromptFiles(files, [], 1000).included.get('requirements.txt')).toBe('fastapi');
});
