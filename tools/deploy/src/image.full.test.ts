import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory, RunningProcess, WORKSPACE } from '@groundwork/testing';
import { IMAGE_PACKAGE_DIRECTORY, readDockerfile } from './dockerfile';

/** The Dockerfile's RUN instruction for `npm <command>`, without its BuildKit options. */
const getNpmCommand = (command) =>
  readDockerfile()
    .replaceAll('\\\n', '')
    .match(new RegExp(`^RUN .*?(npm ${command}.*)`, 'm'))[1];

async function runShell(script, cwd, env = {}) {
  const child = new RunningProcess('sh', ['-c', script], { cwd, env: { ...process.env, ...env } });
  return (await child.succeeded()).stdout;
}

it("packs and installs with the Dockerfile's commands, from only the files that .dockerignore includes", async () => {
  const source = createTempDirectory();
  const includedPaths = readFileSync(path.join(WORKSPACE, '.dockerignore'), 'utf8').match(/(?<=^!).+/gm);
  for (const name of includedPaths)
    cpSync(path.join(WORKSPACE, name), path.join(source, name), { recursive: true });
  symlinkSync(path.join(WORKSPACE, 'node_modules'), path.join(source, 'node_modules'));
  await runShell(getNpmCommand('pack'), source);

  const prefix = createTempDirectory();
  const localPaths = { '/source': source, '/tmp/npm': createTempDirectory() };
  const install = getNpmCommand('install').replace(
    /\/source|\/tmp\/npm/g,
    (imagePath) => localPaths[imagePath],
  );
  await runShell(install, prefix, { npm_config_prefix: prefix });

  const { files } = JSON.parse(readFileSync(path.join(WORKSPACE, 'package.json'), 'utf8'));
  const packageDirectory = IMAGE_PACKAGE_DIRECTORY.replace('/usr/local', prefix);
  expect(readdirSync(packageDirectory)).toEqual(expect.arrayContaining(files));
  const home = createTempDirectory();
  const env = { HOME: home, GROUNDWORK_HOME: path.join(home, 'state'), NATS_URL: '' };
  expect(await runShell('bin/groundwork project create shop --json', prefix, env)).toContain(
    '"success": true',
  );
  for (const app of readdirSync(path.join(WORKSPACE, 'apps')))
    expect(await runShell(`node dist/${app}.cjs --help`, packageDirectory, env)).toContain('Usage:');
});
