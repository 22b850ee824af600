import { extractStatements } from './statements';

it.each([
  [
    'a.rst',
    'Uploads\n-------\n\nFiles go to a directory on disk. So how\ndo you cap their size? By\na setting.',
    ['Files go to a directory on disk.', 'So how do you cap their size?', 'By a setting.'],
  ],
  [
    'a.md',
    '# Steps\n- Tag the commit that you want\nto ship\n- Push it',
    ['- Tag the commit that you want to ship', '- Push it'],
  ],
  [
    'a.go',
    '// Parse reads a matcher in the\n// classic syntax.\nfunc Parse() {\n\treturn a.b(c)\n}',
    ['Parse reads a matcher in the classic syntax.', 'func Parse() {', '\treturn a.b(c)'],
  ],
  [
    'a.py',
    '# Keep the newest of them all\nkept = rows[0]',
    ['Keep the newest of them all', 'kept = rows[0]'],
  ],
  [
    'a.txt',
    '- The ``a.b_c`` and ``d.e_f`` hooks\n  are gone.',
    ['- The ``a.b_c`` and ``d.e_f`` hooks   are gone.'],
  ],
])('extracts whole sentences from %s, and no heading', (file, excerpt, statements) => {
  expect(extractStatements(excerpt, file)).toEqual(statements);
});
