import * as fc from 'fast-check';
import { parseExactJson } from './exact-json';
import { ExactNumber, roundNumbers, validateRounded } from './exact-number';

const numberText = fc.oneof(
  fc.stringMatching(/^-?(0|[1-9][0-9]{0,20})(\.0{0,8}[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?$/),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
);

it('round-trips every number exactly, and leaves strings unchanged', async () => {
  await fc.assert(
    fc.property(
      numberText,
      fc.string({ unit: fc.constantFrom('"', '\\', '1.0', 'é', '😀') }),
      (number, text) => {
        const json = `{"__proto__":${number},"text":${JSON.stringify(text)},"list":[${number},{"a":${number}}]}`;
        expect(JSON.stringify(parseExactJson(json))).toBe(json);
      },
    ),
    { seed: 13, numRuns: 5000 },
  );
});

it('returns an ordinary number when that is lossless', () => {
  expect(parseExactJson('[0,-7,0.5,1e-7,0.30000000000000004,9007199254740991]')).toEqual([
    0, -7, 0.5, 1e-7, 0.30000000000000004, 9007199254740991,
  ]);
  expect(parseExactJson('9007199254740992')).toBeInstanceOf(ExactNumber);
});

it('accepts exactly what JSON.parse accepts, and fails with its message', async () => {
  const getError = (parse, text) => {
    try {
      return void parse(text);
    } catch (error) {
      return error.message;
    }
  };
  const token = fc.constantFrom(...'{}[]:,"\\ -.e01', '1.0', '-0', '"a"');
  await fc.assert(
    fc.property(fc.string({ unit: token, maxLength: 7 }), (text) => {
      expect(getError(parseExactJson, text)).toBe(getError(JSON.parse, text));
    }),
    { seed: 13, numRuns: 5000, examples: [['{1.0:1}'], ['{1.0 :1}'], ['01.0'], ['[1.0,]'], ['1.0.0']] },
  );
});

it('reads and rounds a value of any depth', () => {
  let value = roundNumbers(parseExactJson(`${'['.repeat(100_000)}1.0${']'.repeat(100_000)}`));
  while (Array.isArray(value)) value = value[0];
  expect(value).toBe(1);
});

it('restores only the numbers that validation left unchanged', () => {
  const input = parseExactJson('{"kept":1e400,"changed":1.0,"dropped":2.0}');
  const output = validateRounded(input, ({ kept, changed }) => ({ kept, changed: changed + 1 }));
  expect(JSON.stringify(output)).toBe('{"kept":1e400,"changed":2}');
});
