import { names } from '@nx/devkit';
import { addImport, appendElement, appendSentence } from '../edit-source.js';
import { findSourceFile, formatAndRegenerate, renderTemplates } from '../workspace.js';

/**
 * @param {import('@nx/devkit').Tree} tree
 * @param {{ name: string, service: string, effect: string }} options
 * @returns {ReturnType<typeof formatAndRegenerate>}
 */
export default function generateTool(tree, { name, service, effect }) {
  const services = tree.children('libs/services');
  const manifestFile =
    services.includes(service) &&
    findSourceFile(tree, `libs/services/${service}/contract/src`, /defineService\(/);
  if (!manifestFile) throw new Error(`There is no service ${service}. Use one of ${services.join(', ')}.`);

  const { className, propertyName } = names(name);
  const declaration = new RegExp(`name: '${name}'|const ${propertyName}\\b`);
  for (const library of ['libs/contracts', ...services.map((other) => `libs/services/${other}/contract`)]) {
    const file = findSourceFile(tree, library, declaration);
    if (file !== undefined) throw new Error(`${file} already uses the name ${name}. Choose another name.`);
  }

  const fileName = name.replaceAll('_', '-');
  renderTemplates(tree, import.meta.url, { name, service, effect, fileName, className, propertyName });
  addImport(tree, manifestFile, `import { ${propertyName} } from './${fileName}';`);
  appendElement(tree, manifestFile, 'tools', propertyName);
  appendSentence(tree, manifestFile, 'instructions', `${name} echoes a text.`);
  return formatAndRegenerate(tree, ['docs']);
}
