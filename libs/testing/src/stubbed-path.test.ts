import { readdirSync } from 'node:fs';
import { CliHarness } from './cli-harness';
import { removeNetworkExecutables } from './stubbed-path';
import { createTempDirectory } from './temp-directory';

const { jest } = import.meta;
afterEach(() => jest.restoreAllMocks());

const listExecutables = (searchPath) => searchPath.split(':').flatMap((directory) => readdirSync(directory));

it('keeps every program but those that reach an engine or a cluster', () => {
  const names = ['docker', 'docker-compose', 'podman', 'kubectl', 'oc', 'ansible-inventory', 'git', 'ocaml'];
  const mixed = createTempDirectory(Object.fromEntries(names.map((name) => [name, ''])));
  const searchPath = `${mixed}:.:/no/such/folder:${createTempDirectory({ node: '' })}`;
  expect(listExecutables(removeNetworkExecutables(searchPath, createTempDirectory()))).toEqual([
    'git',
    'ocaml',
    'node',
  ]);
});

it('is what an installation runs on, with no variable of this machine', () => {
  const reaching = { DOCKER_HOST: 'unix:///none', CONTAINER_HOST: 'unix:///none', KUBECONFIG: '/none' };
  jest.replaceProperty(process, 'env', { ...process.env, ...reaching });
  const { env } = new CliHarness();
  expect(Object.keys(env).filter((name) => name in reaching)).toEqual([]);
  expect(listExecutables(env.PATH)).toContain('sh');
  expect(
    listExecutables(env.PATH).filter((name) => /^(docker|podman|kubectl|oc|ansible)$/.test(name)),
  ).toEqual([]);
});
