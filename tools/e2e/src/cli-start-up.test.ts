import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { BIN, CliHarness, createTempDirectory } from '@groundwork/testing';

/** A string from each module, which survives minification. */
const MARKERS = {
  zod: 'ZodError',
  nest: 'NestFactory',
  'process-docs CLI': 'The document continues.',
  'context-enricher CLI': 'For more, raise --max-bytes.',
  'discovery-enricher CLI': 'There are no discoveries yet.',
  'github-adapter CLI': 'Pushed ${',
  'poc-runner CLI': 'may be changed once.',
};

function listLoadedModules(args) {
  const directory = createTempDirectory({
    'processes/release.md': '# Release',
    'preload.cjs': `process.on('exit', () =>
      require('node:fs').writeFileSync(__dirname + '/loaded.json', JSON.stringify(Object.keys(require.cache))));`,
  });
  execFileSync(process.execPath, ['--require', `${directory}/preload.cjs`, BIN, ...args], {
    cwd: directory,
    env: new CliHarness().env,
    stdio: 'pipe',
  });
  const sources = JSON.parse(readFileSync(`${directory}/loaded.json`, 'utf8')).map((file) =>
    readFileSync(file, 'utf8'),
  );
  return Object.keys(MARKERS).filter((name) => sources.some((source) => source.includes(MARKERS[name])));
}

it.each(['--help', 'project preview --help', 'complete-words discovery'])(
  '"%s" loads no schema, renderer or Nest',
  (commandLine) => expect(listLoadedModules(commandLine.split(' '))).toEqual([]),
);

it.each([
  ['process list', 'process-docs CLI'],
  ['discovery list', 'discovery-enricher CLI'],
  ['project list', 'poc-runner CLI'],
])('"%s" loads only the %s', (commandLine, expected) => {
  expect(listLoadedModules(commandLine.split(' ')).filter((name) => name.endsWith('CLI'))).toEqual([
    expected,
  ]);
});

it('detects zod and every CLI in "connect", which reads the forwarded variables of all services', () => {
  expect(listLoadedModules(['connect', 'cursor', '--print'])).toEqual(
    Object.keys(MARKERS).filter((name) => name !== 'nest'),
  );
});
