import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** A static import or re-export of a relative path, in the form that Prettier writes. */
const RELATIVE_IMPORT = /^(?:import|export) (?:[^;']*? from )?'(\.[^']*)';/gm;

/**
 * An ESLint rule against import cycles between the files of one project, type-only imports included. Nx's boundary
 * rule reports cycles between projects, and knip's check ignores type-only imports.
 * @type {import('eslint').Rule.RuleModule}
 */
export const noImportCycles = {
  meta: { type: 'problem', messages: { cycle: 'Import cycle: {{files}}.' } },
  create: (context) => ({
    Program() {
      const { filename, sourceCode } = context;
      const visited = new Set([filename]);
      for (const { file, offset } of listImports(filename, sourceCode.text)) {
        const chain = findImportChain(file, filename, visited);
        if (!chain) continue;
        const files = [filename, ...chain].map((member) => path.relative(path.dirname(filename), member));
        context.report({
          loc: sourceCode.getLocFromIndex(offset),
          messageId: 'cycle',
          data: { files: files.join(' -> ') },
        });
      }
    },
  }),
};

/**
 * @param {string} source
 * @param {string} target
 * @param {Set<string>} visited The files that the search skips. It adds those that it reads.
 * @returns {string[] | undefined} The files from `source` to `target`, each imported by the previous one.
 */
function findImportChain(source, target, visited) {
  if (source === target) return [target];
  if (visited.has(source)) return undefined;
  visited.add(source);
  for (const { file } of listImports(source, readFileSync(source, 'utf8'))) {
    const chain = findImportChain(file, target, visited);
    if (chain) return [source, ...chain];
  }
  return undefined;
}

/**
 * @param {string} importer
 * @param {string} text The content of `importer`.
 * @returns {{ file: string, offset: number }[]}
 */
function listImports(importer, text) {
  return [...text.matchAll(RELATIVE_IMPORT)].flatMap(({ 1: specifier = '', index }) => {
    const base = path.resolve(path.dirname(importer), specifier);
    const candidates = base.endsWith('.js') ? [base] : [`${base}.ts`, path.join(base, 'index.ts')];
    const file = candidates.find((candidate) => existsSync(candidate));
    return file === undefined ? [] : [{ file, offset: index }];
  });
}
