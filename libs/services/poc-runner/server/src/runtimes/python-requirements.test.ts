import { readPythonRequirements } from './python-requirements';

const readFiles = (contents) =>
  readPythonRequirements(
    new Map(
      Object.entries(contents).map(([path, content]) => [
        path,
        { kind: 'plain', content: Buffer.from(content) },
      ]),
    ),
  );
const readRequirements = (content, path = 'requirements.txt') => readFiles({ [path]: content }).requirements;
const TEXT =
  '# Web\n--index-url http://127.0.0.1:1\nb[x] >= 1, < 2 ; python_version > "3"  # why\na==1 \\\n  --hash=sha256:00\n';

it.each([
  ['plainly', TEXT],
  ['with CR line endings', TEXT.replaceAll('\n', '\r')],
  ['with CRLF and a byte order mark', `\ufeff${TEXT.replaceAll('\n', '\r\n')}`],
  ['as UTF-16 by PowerShell', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['as big-endian UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
])('keeps only the requirements of a file saved %s', (_how, content) => {
  expect(readRequirements(content)).toEqual(['a==1', 'b[x] >= 1, < 2 ; python_version > "3"']);
});

it('names a file that does not decode', () => {
  expect(() => readRequirements(Buffer.from([0x61, 0xff]))).toThrow('requirements.txt cannot be read');
});

it('follows includes and constraints inside the project, and keeps hashes', () => {
  expect(
    readFiles({
      'requirements.txt': '-r deps/base.txt\n--constraint=deps/pins.txt',
      'deps/base.txt': '-r ../requirements.txt\na==1 --hash=sha256:0a --hash=sha256:0b',
      'deps/pins.txt': 'b<2',
    }),
  ).toEqual({ requirements: ['a==1'], constraints: ['b<2'], hashes: [['a', '1', ['0a', '0b']]] });
  expect(() => readRequirements('-r ../outside.txt')).toThrow('not a file of the project');
});

it('reads pyproject.toml', () => {
  const text =
    '[project]\ndependencies = ["a"]\n[dependency-groups]\ndev = ["b", {include-group = "x"}]\ndocs = ["c"]';
  expect(readRequirements(text, 'pyproject.toml')).toEqual(['a', 'b']);
});

it.each(['a @ http://127.0.0.1:1/a.whl', 'git+http://127.0.0.1:1/a', './a', 'a.tar.gz'])(
  'rejects %s',
  (line) => {
    expect(() => readRequirements(line)).toThrow(/not a package of the registry/);
  },
);
