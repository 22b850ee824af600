import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { resolvePackagePath } from '@groundwork/files';
import { Git, Repository } from '@groundwork/git';
import { createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { cleanHistory } from './clean-history';
import { listCommits } from './history';
import { findFileLeaks } from './leaks';

const TOKEN = `ghp_${randomBytes(18).toString('hex')}`;

it.each([
  ['CRLF', 'a.js', Buffer.from(`\r\n${TOKEN}\r\n`), [2]],
  ['UTF-16', 'a.ps1', Buffer.from(`\uFEFF\r\n\r\n${TOKEN}`, 'utf16le'), [3]],
  ['a password in .env', 'app/.env', Buffer.from('A=1\nDB_PASSWORD=correct-horse'), [2]],
  ['a key store', 'signing.p12', Buffer.from('30820a0102', 'hex'), [1]],
  ["a test's dummy password", 'a.test.js', Buffer.from('const password = "correct-horse";'), []],
  ['a plain .npmrc', '.npmrc', Buffer.from('save-exact=true\r\n'), []],
])('finds the expected leaks in %s', (_what, file, content, lines) => {
  expect(findFileLeaks(content, file).map(({ line }) => line)).toEqual(lines);
});

it('finds no leak in a built-in template', () => {
  const root = resolvePackagePath('templates');
  const files = readdirSync(root, { recursive: true }).filter((file) =>
    statSync(path.join(root, file)).isFile(),
  );
  expect(files.length).toBeGreaterThan(20);
  expect(files.flatMap((file) => findFileLeaks(readFileSync(path.join(root, file)), file))).toEqual([]);
});

it('removes exactly the commits with a secret from any history, and keeps the tree', async () => {
  const repository = await new Repository(new Git(process.env), createTempDirectory()).init();
  const createCommit = (message, parents, text) =>
    repository.commit({
      message,
      parents: [...new Set(parents)],
      changes: [{ path: 'a "b"\n.js', after: { kind: 'plain', content: Buffer.from(text) } }],
    });
  const step = fc.record({
    secretIn: fc.constantFrom('file', 'message', 'nothing'),
    parents: fc.array(fc.nat(), { minLength: 1, maxLength: 2 }),
  });
  const property = fc.property(fc.array(step, { minLength: 2, maxLength: 6 }), async (steps) => {
    const ids = [];
    for (const [index, { secretIn, parents }] of steps.entries()) {
      const parentIds = index === 0 ? [] : parents.map((parent) => ids[parent % index]);
      const text = (location) => `${index} ${secretIn === location ? TOKEN : ''}`;
      ids.push(await createCommit(text('message'), parentIds, text('file')));
    }
    const head = await createCommit('Last', ids, 'clean');
    const cleaned = await cleanHistory(repository, { head, skipped: [], maySkip: true });

    const tainted = ids.filter((_id, index) => steps[index].secretIn !== 'nothing');
    expect(cleaned.skipped.toSorted()).toEqual(tainted.toSorted());
    expect(await listCommits(repository, cleaned.commit)).toHaveLength(ids.length + 1 - tainted.length);
    expect(await repository.run(['log', '-p', '-m', cleaned.commit])).not.toContain(TOKEN);
    expect(await repository.readFiles(cleaned.commit)).toEqual(await repository.readFiles(head));
    expect(await cleanHistory(repository, { head, since: head, skipped: cleaned.skipped })).toEqual(cleaned);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});
