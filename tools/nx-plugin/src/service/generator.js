import { getProjects, names } from '@nx/devkit';
import { appendProperty } from '../edit-source.js';
import { formatAndRegenerate, renderTemplates } from '../workspace.js';

/** A service's name is also its NATS user, its container and its store namespace, where these names are in use. */
const RESERVED_NAMES = ['nats', 'operator', 'route', 'sign-in'];

/**
 * @param {import('@nx/devkit').Tree} tree
 * @param {{ name: string }} options
 * @returns {ReturnType<typeof formatAndRegenerate>}
 */
export default function generateService(tree, { name }) {
  const projects = getProjects(tree);
  const conflict = ['', '-app', '-contract', '-server', '-cli']
    .map((suffix) => name + suffix)
    .find((project) => projects.has(project));
  if (conflict !== undefined) throw new Error(`There is already a project ${conflict}. Choose another name.`);
  if (RESERVED_NAMES.includes(name))
    throw new Error(`The deployment files reserve the name "${name}". Choose another name.`);

  renderTemplates(tree, import.meta.url, { name, className: names(name).className });
  const loaders = ['contract', 'server', 'cli'].map(
    (part) => `${part}: () => import('@groundwork/${name}/${part}')`,
  );
  appendProperty(tree, 'libs/registry/src/services.ts', 'SERVICES', `'${name}': { ${loaders.join(', ')} }`);
  return formatAndRegenerate(tree, ['docs', 'deploy-files']);
}
