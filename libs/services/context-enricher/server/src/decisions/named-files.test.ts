import { scorePathMatch } from './named-files';

it.each([
  ['src/pay', 'src/pay/a/b.ts', true],
  ['src/pay', 'src/payroll/b.ts', false],
  ['src/pay', 'lib/src/pay/b.ts', false],
  ['src/*.ts', 'src/a.b.ts', true],
  ['src/*.ts', 'src/a/b.ts', false],
  ['src/**/*.sql', 'src/up.sql', true],
  ['src/**/*.sql', 'src/a/up.sql.bak', false],
  ['package.json', 'web/package.json', true],
  ['src/pay/card.ts', 'src/pay', true],
  [`src/${'*a'.repeat(50)}b`, `src/${'a'.repeat(3000)}`, false],
])('checks whether %s covers a path (case %#)', (pattern, file, covers) => {
  expect(scorePathMatch(pattern, file) > 0).toBe(covers);
});
