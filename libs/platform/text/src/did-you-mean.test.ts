import { formatDidYouMean } from './did-you-mean';

const names = ['model', 'modes', 'port', 'querySeconds', 'id'];

it.each([
  ['modle', 'model'],
  ['mode', 'model'],
  ['MODES', 'modes'],
  ['prot', 'port'],
  ['query_seconds', 'querySeconds'],
])('corrects %s to %s', (input, name) => {
  expect(formatDidYouMean(input, names)).toBe(` Did you mean "${name}"?`);
});

it.each(['', 'is', 'colour', 'x'.repeat(1e6)])(
  'suggests nothing for input that is far from every name (%#)',
  (input) => {
    expect(formatDidYouMean(input, names)).toBe('');
  },
);
