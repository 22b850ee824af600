import { selectRuntime, selectTemplateRuntime } from './select-runtime';

const toFiles = (contents) =>
  new Map(
    Object.entries(contents).map(([path, content]) => [
      path,
      {
        kind: 'plain',
        content: Buffer.from(typeof content === 'string' ? content : JSON.stringify(content)),
      },
    ]),
  );
const toEmptyFiles = (paths) => toFiles(Object.fromEntries(paths.map((path) => [path, '{}'])));
const withTestScript = (test, fields) => ({ scripts: { test }, ...fields });

it.each([
  ['Go', ['go.mod', 'main.go']],
  ['Go', ['go.mod', 'main.go', 'web/a.js', 'web/b.js', 'web/c.js', 'web/package.json']],
  ['Rust', ['Cargo.toml', 'src/lib.rs', 'scripts/release.py']],
  ['Java', ['pom.xml', 'src/A.java', 'src/B.java', 'package.json']],
  ['Ruby', ['app.rb']],
  ['.NET', ['App.csproj', 'Program.cs']],
])('rejects a %s template, and names the supported runners: %j', (language, paths) => {
  expect(() => selectTemplateRuntime(toEmptyFiles(paths))).toThrow(
    `written in ${language}. Groundwork runs one of node:test, Vitest, Jest, Mocha and pytest`,
  );
});

it.each([
  ['node', { 'README.md': '' }],
  ['node', { 'package.json': {}, 'a.js': '', 'tools/main.go': '' }],
  ['python', { 'a.py': '', 'b.py': '', 'speedups.c': '' }],
  ['jest', { 'package.json': withTestScript('jest'), 'ios/A.swift': '', 'ios/B.swift': '' }],
  [
    'vitest',
    {
      'package.json': withTestScript('npm test -ws', { workspaces: ['a'] }),
      'a/package.json': withTestScript('vitest'),
    },
  ],
  [
    'node',
    {
      'package.json': withTestScript('node --test', { workspaces: ['a'] }),
      'a/package.json': withTestScript('vitest'),
    },
  ],
])('selects %s for %j', (runtime, contents) => {
  expect(selectTemplateRuntime(toFiles(contents))).toBe(runtime);
});

it.each([
  ['node', 'vitest run', 'vitest'],
  ['jest', 'mocha', 'mocha'],
  ['vitest', 'node --test', 'node'],
  ['python', 'vitest run', 'python'],
])('changes from %s, for the script %j, to %s', (current, script, expected) => {
  expect(selectRuntime(current, toFiles({ 'package.json': withTestScript(script) }))).toBe(expected);
});

it.each([
  ['runs ava', { 'package.json': withTestScript('ava') }],
  ['runs go test', { 'package.json': withTestScript('go test ./...') }],
  ['runs pytest', { 'package.json': withTestScript('python3 -m pytest') }],
  [
    'several test runners (jest, mocha)',
    {
      'package.json': { workspaces: ['*'] },
      'a/package.json': withTestScript('jest'),
      'b/package.json': withTestScript('mocha'),
    },
  ],
])('rejects a project with the message "%s"', (message, contents) => {
  expect(() => selectRuntime('node', toFiles(contents))).toThrow(message);
});
