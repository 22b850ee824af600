import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { loadManifests, SERVICES } from '@groundwork/registry';
import { WORKSPACE } from '@groundwork/testing';

/** The services that own a contract which the server of `service` imports. */
async function listImportedServices(service) {
  const directory = path.join(WORKSPACE, 'libs/services', service, 'server/src');
  const imports = readdirSync(directory, { recursive: true })
    .filter((file) => /(?<!\.test)\.ts$/.test(file) && !file.includes('fixtures'))
    .flatMap((file) => [
      ...readFileSync(path.join(directory, file), 'utf8').matchAll(
        /([^{}]+)\} from '@groundwork\/([\w-]+)\/contract'/g,
      ),
    ]);
  const services = new Set([service]);
  for (const [, names, library] of imports) {
    const exports = await SERVICES[library].contract();
    for (const name of names.split(',')) services.add(exports[name.trim()]?.service ?? service);
  }
  return services;
}

it.each(await loadManifests())(
  'lists in the `calls` of $name exactly the services whose contracts it imports',
  async ({ name, calls }) => {
    const expected = new Set([name, ...calls.filter((callee) => callee !== 'gateway')]);
    expect(await listImportedServices(name)).toEqual(expected);
  },
);
