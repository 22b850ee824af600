import { readNodeLockfile, readPythonLockfile } from './lockfiles';

const toFiles = (path, text) => new Map([[path, { kind: 'plain', content: Buffer.from(text) }]]);
const packages = {
  '': { name: 'demo', version: '0.1.0' },
  'node_modules/@s/b': { version: '1.0.0-rc.1' },
  'node_modules/@s/b/node_modules/a': { version: '1.0.0' },
  'node_modules/a': { version: '2.0.0', integrity: 'sha512-a+/=' },
  'node_modules/own': { link: true },
};

it.each([
  ['package-lock.json', JSON.stringify({ lockfileVersion: 3, packages }, null, 2)],
  [
    'pnpm-lock.yaml',
    "lockfileVersion: '9.0'\n\nimporters:\n\n  .:\n    dependencies:\n      a:\n        version: 2.0.0\n\npackages:\n\n  '@s/b@1.0.0-rc.1':\n    x: y\n\n  a@1.0.0: {}\n\n  a@2.0.0:\n    resolution: {integrity: sha512-a+/=}\n\nsnapshots:\n\n  '@s/b@1.0.0-rc.1(a@1.0.0)': {}\n",
  ],
  [
    'yarn.lock',
    '# yarn lockfile v1\n\n"@s/b@^1.0.0-rc":\n  version "1.0.0-rc.1"\n  dependencies:\n    a "1"\n\na@1:\n  version "1.0.0"\n\na@2, a@^2:\n  version "2.0.0"\n  resolved "a.tgz"\n  integrity sha512-a+/=\n',
  ],
  [
    'yarn.lock',
    '__metadata:\n  version: 8\n\n"@s/b@npm:^1.0.0-rc":\n  version: 1.0.0-rc.1\n\n"a@npm:1":\n  version: 1.0.0\n\n"a@npm:2, a@npm:^2":\n  version: 2.0.0\n',
  ],
])('reads the versions in %s, also as Windows saves it', (path, text) => {
  const windowsText = `\ufeff${text.replaceAll('\n', '\r\n')}`;
  for (const saved of [text, windowsText, Buffer.from(windowsText, 'utf16le')]) {
    const { versions, integrities } = readNodeLockfile(toFiles(path, saved));
    expect(Object.fromEntries(versions)).toEqual({ '@s/b': ['1.0.0-rc.1'], a: ['2.0.0', '1.0.0'] });
    expect(integrities).toEqual(text.includes('sha512') ? { 'a@2.0.0': 'sha512-a+/=' } : {});
  }
});

it.each([
  ['{"lockfileVersion": 1, "dependencies": {}}', /package-lock.json cannot be read.*npm 6/],
  ['<<<<<<< HEAD\n{}', /package-lock.json cannot be read/],
])('rejects the lockfile %j', (text, message) => {
  expect(() => readNodeLockfile(toFiles('package-lock.json', text))).toThrow(message);
});

it('gives pip plain versions, with markers where a package has several, and their hashes', () => {
  const text = [
    ['a', '1.0', 'wheels = [{ hash = "sha256:0a" }]'],
    ['b', '1.0', `resolution-markers = ["python_full_version < '3.15'", "os_name == 'nt'"]`],
    ['b', '2.0', `markers = "os_name == 'posix'"\nfiles = [{ hash = "sha256:0b" }]`],
    ['c', '1.0\\n--index-url x', ''],
  ].map(([name, version, fields]) => `[[package]]\nname = "${name}"\nversion = "${version}"\n${fields}\n`);
  expect(readPythonLockfile(toFiles('uv.lock', text.join('')))).toEqual({
    constraints: [
      'a==1.0',
      "b==1.0 ; (python_full_version < '3.15') or (os_name == 'nt')",
      "b==2.0 ; (os_name == 'posix')",
    ],
    hashes: [
      ['a', '1.0', ['0a']],
      ['b', '2.0', ['0b']],
    ],
  });
});
