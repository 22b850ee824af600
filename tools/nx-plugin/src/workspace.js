import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { formatFiles, generateFiles, OverwriteStrategy, visitNotIgnoredFiles } from '@nx/devkit';
import { readText } from './edit-source.js';

/** @typedef {import('@nx/devkit').Tree} Tree */

/**
 * Renders the templates in the `files` directory beside a generator. Throws if a target file exists.
 * @param {Tree} tree
 * @param {string} generatorUrl
 * @param {Record<string, string>} values
 * @returns {void}
 */
export function renderTemplates(tree, generatorUrl, values) {
  generateFiles(tree, fileURLToPath(new URL('files', generatorUrl)), '.', values, {
    overwriteStrategy: OverwriteStrategy.ThrowIfExisting,
  });
}

/**
 * @param {Tree} tree
 * @param {string} directory
 * @param {RegExp} pattern
 * @returns {string | undefined} The first file under `directory`, other than a test, whose text matches `pattern`.
 */
export function findSourceFile(tree, directory, pattern) {
  /** @type {string[]} */
  const files = [];
  visitNotIgnoredFiles(tree, directory, (file) => files.push(file));
  return files.find((file) => !file.endsWith('.test.ts') && pattern.test(readText(tree, file)));
}

/**
 * @param {Tree} tree
 * @param {readonly string[]} scripts The npm scripts that regenerate files from the manifests.
 * @returns {Promise<import('@nx/devkit').GeneratorCallback>} Nx calls it after it has written the tree to disk.
 */
export async function formatAndRegenerate(tree, scripts) {
  await formatFiles(tree);
  return () => {
    for (const script of scripts)
      execFileSync('npm', ['run', '--silent', script], { cwd: tree.root, stdio: 'inherit' });
  };
}
