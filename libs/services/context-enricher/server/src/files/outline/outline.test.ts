import * as fc from 'fast-check';
import { SourceText } from '../source-text';
import { extractTitle, toSearchable } from './searchable-file';

const getPassages = (file, text) => toSearchable(file, new SourceText(text)).passages;

/** Formats each titled passage as "name first-last". */
const getOutline = (file, text) =>
  getPassages(file, text)
    .filter(({ title }) => title)
    .map(({ title, startLine, endLine }) => `${title} ${startLine}-${endLine}`);

const PROSE = 'A sentence that is long enough for its section to stand on its own.';
const repeatLine = (line) => `${line}\n`.repeat(12);

it.each([
  [
    'a.ts',
    `import { a } from 'a';\nimport { b } from 'b';\n\n/** Why. */\nexport async function send(\n  to: string,\n): Promise<void> {\n  await a(to);\n}\n\nexport const parse = (text) => {\n  return b(text);\n};\n`,
    ['send 4-9', 'parse 11-13'],
  ],
  [
    'a.py',
    `import os\n\n\n@retry(3)\ndef fetch(url):\n    """Doc."""\n\n    return url\n\n\nclass Small:\n    def one(self):\n        pass\n`,
    ['fetch 4-8', 'Small 11-13'],
  ],
  [
    'query.py',
    `def report():\n    sql = """\nSELECT 1\nFROM t\n"""\n    return sql\n\n\ndef other():\n    a = 1\n    return a\n`,
    ['report 1-6', 'other 9-11'],
  ],
  [
    'a.go',
    `package a\n\n// Serve serves.\nfunc (s *Server) Serve(l net.Listener) error {\nretry:\n\tgoto retry\n}\n\ntype Server struct {\n\tAddr string\n}\n\nfunc Map[T any](items []T) []T {\n\treturn items\n}\n`,
    ['Serve 3-7', 'Server 9-11', 'Map 13-15'],
  ],
  [
    'A.java',
    `public class Pool {\n  @Override\n  public void close() throws IOException {\n${repeatLine('    a();')}  }\n\n  private static List<String> names(int n) {\n${repeatLine('    b();')}  }\n}\n`,
    ['Pool 1-1', 'close 2-16', 'names 18-32'],
  ],
  [
    'A.cs',
    `namespace App\n{\n    public class Pool\n    {\n        [Obsolete]\n        public async Task Close()\n        {\n${repeatLine('            A();')}        }\n\n        public int Count()\n        {\n${repeatLine('            B();')}        }\n    }\n}\n`,
    ['App 1-2', 'Pool 3-4', 'Close 5-20', 'Count 22-38'],
  ],
  [
    'a.rs',
    `#[derive(Debug)]\npub struct Glob {\n    text: String,\n}\n\npub(crate) fn parse<T>(text: T) -> Glob\nwhere\n    T: Into<String>,\n{\n    build(text)\n}\n`,
    ['Glob 1-4', 'parse 6-11'],
  ],
  [
    'a.c',
    `#include <a.h>\n\nstatic int *grow(int n)\n{\n#ifdef A\n\tn++;\n#endif\nout:\n\treturn 0;\n}\n\nstatic void\nshrink(int n)\n{\n\tn--;\n}\n`,
    ['grow 3-10', 'shrink 12-16'],
  ],
  ['a.rb', `# Why.\ndef self.charge(card)\n  pay\nrescue Error\n  nil\nend\n`, ['charge 1-6']],
  ['a.sh', `set -e\n\ndeploy() {\n  echo a\n}\n`, ['deploy 3-5']],
  ['a.tf', `resource "aws_s3_bucket" "logs" {\n  bucket = "a"\n}\n`, ['logs 1-3']],
  ['a.sql', `-- Why.\nCREATE TABLE IF NOT EXISTS orders (\n  id int\n);\n`, ['orders 1-4']],
  ['a.yaml', `server:\n  port: 1\n  host: a\nhosts:\n- a\n- b\n`, ['server 1-3', 'hosts 4-6']],
  [
    'a.md',
    `# One\n\n${PROSE}\n\n\`\`\`sh\n# no heading\n\`\`\`\n## Two\n\n${PROSE}\n`,
    ['One 1-7', 'Two 8-10'],
  ],
  ['a.rst', `One\n===\n\n${PROSE}\nTwo\n---\n\n${PROSE}\n`, ['One 1-4', 'Two 5-8']],
  ['a.toml', `[tool.one]\na = "${PROSE}"\n[[two]]\nb = "${PROSE}"\n`, ['tool.one 1-2', 'two 3-4']],
])('splits %s into its declarations or sections', (file, text, expected) => {
  expect(getOutline(file, text)).toEqual(expected);
  expect(getOutline(file, text.replaceAll('\n', '\r\n'))).toEqual(expected);
  const lines = text.split('\n');
  for (const { title, titleLine } of getPassages(file, text).filter((passage) => passage.title)) {
    expect(extractTitle(file, lines[titleLine - 1])).toBe(title);
  }
});

it('splits a long declaration into passages that keep its name', () => {
  const passages = getPassages('a.js', `function long() {\n${'  step();\n'.repeat(200)}}\n`);
  expect(passages.length).toBeGreaterThan(3);
  expect(new Set(passages.map(({ title }) => title))).toEqual(new Set(['long']));
});

it('puts each non-blank line in exactly one passage, for any text', async () => {
  const line = fc
    .tuple(
      fc.constantFrom('', '', '  ', '    ', '\t'),
      fc.constantFrom(
        ...['', '', 'class A {', 'def f():', 'f(a)', '}', '{', '// a', '# A', '===', '```', '"""', '`', 'a:'],
        ...['- a', 'int', '#if A', 'word '.repeat(600)],
      ),
    )
    .map((parts) => parts.join(''));
  const files = fc.constantFrom('a.ts', 'a.py', 'a.md', 'a.rst');
  await fc.assert(
    fc.property(files, fc.array(line, { maxLength: 150, size: 'max' }), (file, lines) => {
      const isNonBlank = (number) => lines[number - 1]?.trim() !== '';
      const cited = getPassages(file, lines.join('\n')).flatMap(({ startLine, endLine }) =>
        Array.from({ length: endLine - startLine + 1 }, (_, index) => startLine + index),
      );
      expect(cited.filter(isNonBlank)).toEqual(lines.map((_, index) => index + 1).filter(isNonBlank));
    }),
    { seed: 4, numRuns: 200 },
  );
});
