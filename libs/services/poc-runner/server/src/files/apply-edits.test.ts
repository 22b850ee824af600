import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { diffFiles } from '@groundwork/git';
import { createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { applyEdits } from './apply-edits';
import { ProjectDirectory } from './project-directory';

const SEGMENTS = [
  'a',
  'A',
  'src',
  '..',
  '.',
  '',
  '.git',
  '.GIT',
  '.git.',
  '.g\u200cit',
  'git~1',
  'out',
  'OUT',
  'up',
  '\\',
  '\0',
  '語',
];
const paths = fc
  .array(
    fc.oneof(
      { weight: 6, arbitrary: fc.constantFrom(...SEGMENTS) },
      { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 3 }) },
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map((parts) => parts.join('/'));
const edits = fc.array(fc.record({ path: paths, content: fc.constantFrom('new', null) }), {
  minLength: 1,
  maxLength: 2,
});
const createLink = (target) => ({ kind: 'link', content: Buffer.from(target) });
const FILES = new Map([
  ['src/a', { kind: 'plain', content: Buffer.from('old') }],
  ['out', createLink('../outside')],
  ['up', createLink('.git')],
]);

it('either rejects edits with an error code, or writes only them, inside the project and outside .git', async () => {
  let writeCount = 0;
  const property = fc.property(edits, (editList) => {
    let files;
    try {
      files = applyEdits(FILES, editList);
    } catch (error) {
      return expect(['FORBIDDEN', 'VALIDATION_ERROR']).toContain(error.code);
    }
    writeCount++;
    const root = createTempDirectory({ 'project/.git/a': 'old', 'outside/a': 'old' });
    const directory = new ProjectDirectory(`${root}/project`);
    directory.populate(FILES);
    directory.update(diffFiles(FILES, files), `${root}/draft`);

    expect(directory.readAll([...FILES.keys(), ...files.keys()])).toEqual(files);
    expect(readdirSync(root).sort()).toEqual(['outside', 'project']);
    for (const protectedDirectory of ['outside', 'project/.git'])
      expect([
        readdirSync(`${root}/${protectedDirectory}`),
        readFileSync(`${root}/${protectedDirectory}/a`, 'utf8'),
      ]).toEqual([['a'], 'old']);
    return rmSync(root, { recursive: true });
  });
  await fc.assert(property, { seed: 5, numRuns: 1000 });
  expect(writeCount).toBeGreaterThan(100);
});

it('accepts a path of 32 segments, and rejects 33', () => {
  const write = (parts) => applyEdits(FILES, [{ path: Array(parts).fill('d').join('/'), content: '' }]);
  expect(write(32).size).toBe(FILES.size + 1);
  expect(() => write(33)).toThrow('cannot be the path');
});

it.each(['.env', './app/.env.local', 'certs/server.pem'])(
  'adds no file that is meant for secrets, such as %s',
  (path) => {
    expect(() => applyEdits(FILES, [{ path, content: 'STRIPE=abcd1234' }])).toThrow(
      expect.objectContaining({ code: 'FORBIDDEN', suggestion: expect.stringContaining('.env.example') }),
    );
  },
);

it('accepts .env.example, and can empty or delete a committed .env', () => {
  const committed = new Map([['.env', { kind: 'plain', content: Buffer.from('A=1') }]]);
  const listPathsAfterEdit = (path, content) => [...applyEdits(committed, [{ path, content }]).keys()];
  expect([
    listPathsAfterEdit('.env.example', 'A='),
    listPathsAfterEdit('.env', ''),
    listPathsAfterEdit('.env', null),
  ]).toEqual([['.env', '.env.example'], ['.env'], []]);
});

it('rejects deleting a directory, unless its files are deleted too', () => {
  const remove = (...paths) =>
    applyEdits(
      FILES,
      paths.map((path) => ({ path, content: null })),
    );
  expect(() => remove('src')).toThrow('src is a directory');
  expect([...remove('src', 'src/a').keys()]).toEqual(['out', 'up']);
});
