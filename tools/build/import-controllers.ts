import { globSync } from 'node:fs';
import path from 'node:path';
import type { Plugin } from 'rolldown';

/** Replaces each server's `controllers.ts`, which searches the source directory at run time, with static imports. */
export function createImportControllersPlugin(): Plugin {
  return {
    name: 'import-controllers',
    load: {
      filter: { id: /\/server\/src\/controllers\.ts$/ },
      handler(file) {
        const files = globSync('**/*.controller.ts', { cwd: path.dirname(file) }).sort();
        return [
          ...files.map((name, index) => `import * as module${index} from ${JSON.stringify(`./${name}`)};`),
          `export const CONTROLLERS = [${files.map((_, index) => `module${index}`).join()}].flatMap(Object.values);`,
        ].join('\n');
      },
    },
  };
}
