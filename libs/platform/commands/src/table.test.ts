import { createColours } from './colours';
import { formatTable } from './table';

const colours = createColours(false);
const rows = [
  ['release', 'リリース手順', 'How we ship\na version'],
  ['ci', 'CI', ''],
];

it('aligns wide characters, and does not truncate when piped', () => {
  expect(formatTable(['NAME', 'TITLE', 'ABOUT'], rows, { colours, width: Infinity }).split('\n')).toEqual([
    'NAME     TITLE         ABOUT',
    'release  リリース手順  How we ship a version',
    'ci       CI',
  ]);
});

it('truncates, then omits, trailing columns on a narrow terminal', () => {
  const formatFirstRow = (width) =>
    formatTable(['NAME', 'TITLE', 'ABOUT'], rows, { colours, width }).split('\n')[1];
  expect(formatFirstRow(36)).toBe('release  リリース手順  How we ship …');
  expect(formatFirstRow(30)).toBe('release  リリース手順');
  expect(formatFirstRow(5)).toBe('release');
});

it('prints a very long first cell on its own line', () => {
  const name = 'a-very-long-name/'.repeat(3);
  expect(
    formatTable(
      ['NAME', 'TITLE'],
      [
        [name, 'Long'],
        ['ci', 'CI'],
      ],
      { colours, width: 40 },
    ).split('\n'),
  ).toEqual(['NAME  TITLE', name, '      Long', 'ci    CI']);
});

it('does not widen a column for one long value when piped', () => {
  const long = 'Long title '.repeat(10).trim();
  const uneven = [
    ['a', long, 'x'],
    ['b', 'Short', 'y'],
  ];
  expect(formatTable(['NAME', 'TITLE', 'ABOUT'], uneven, { colours, width: Infinity }).split('\n')).toEqual([
    'NAME  TITLE  ABOUT',
    `a     ${long}  x`,
    'b     Short  y',
  ]);
});

it('aligns a column of long values when piped', () => {
  const long = [
    ['a'.repeat(60), 'x'],
    ['b'.repeat(70), 'y'],
  ];
  const lines = formatTable(['PATH', 'S'], long, { colours, width: Infinity }).split('\n');
  expect(lines.map(({ length }) => length)).toEqual([73, 73, 73]);
});
