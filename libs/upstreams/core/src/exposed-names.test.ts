import * as fc from 'fast-check';
import { ExposedNames, matchesServerPrefix } from './exposed-names';

const assignName = (server, tool, names = new ExposedNames()) => names.assign(server, server, tool);

it('is <server>_<tool> where that is valid', () => {
  expect(assignName('context7', 'resolve-library-id')).toBe('context7_resolve-library-id');
  expect(new ExposedNames().assign('github', '', 'search')).toBe('search');
});

it('is stable for an invalid server name and a long tool name when other servers are added', () => {
  const tool = 'x'.repeat(60);
  const crowded = new ExposedNames();
  const others = [
    assignName('a-b-c', tool, crowded),
    assignName('a:b.c', tool, crowded),
    assignName('a.b:c', `${tool}y`, crowded),
  ];
  expect(assignName('a.b:c', tool, crowded)).toBe(assignName('a.b:c', tool));
  expect(others).not.toContain(assignName('a.b:c', tool));
});

it('never reuses a reserved name, or an assigned one until its server is removed', () => {
  const names = new ExposedNames(['get_process']);
  expect(assignName('get', 'process', names)).toMatch(/^get_process-\w{8}$/);
  expect([
    assignName('a_b', 'c', names),
    assignName('a', 'b_c', names),
    assignName('a_b', 'c', names),
  ]).toEqual(['a_b_c', expect.stringMatching(/^a_b_c-/), 'a_b_c']);
  names.retainServers(['a']);
  expect(assignName('a', 'b_c', names)).toBe('a_b_c');
});

it('is always valid and distinct, and matches the prefix of its server', async () => {
  const part = fc.oneof(
    fc.stringMatching(/^[ab_.-]{1,4}$/),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 80 }),
  );
  await fc.assert(
    fc.property(
      fc.uniqueArray(fc.tuple(part, part), { selector: JSON.stringify, maxLength: 30 }),
      (pairs) => {
        const names = new ExposedNames();
        const exposed = pairs.map(([server, tool]) => assignName(server, tool, names));
        expect(new Set(exposed).size).toBe(pairs.length);
        expect(
          exposed.filter(
            (name, index) => !/^[\w-]{1,46}$/.test(name) || !matchesServerPrefix(pairs[index][0], name),
          ),
        ).toEqual([]);
      },
    ),
    { seed: 1 },
  );
});
