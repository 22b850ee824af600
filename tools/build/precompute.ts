import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import type { Plugin } from 'rolldown';

/**
 * Replaces each `*.static.ts` module with the values that it exports, which must be JSON. Computing them, which
 * may load every schema, then costs nothing at start-up.
 */
export function createPrecomputePlugin(): Plugin {
  const codeByFile = new Map<string, string>();
  return {
    name: 'precompute',
    load: {
      filter: { id: /\.static\.ts$/ },
      handler(file) {
        const script = `for (const [name, value] of Object.entries(await import(process.argv[1])))
          console.log('export const', name, '= JSON.parse(', JSON.stringify(JSON.stringify(value)), ');');`;
        const args = ['--import', 'tsx', '--input-type=module', '--eval', script, pathToFileURL(file).href];
        const code = codeByFile.get(file) ?? execFileSync(process.execPath, args, { encoding: 'utf8' });
        codeByFile.set(file, code);
        return code;
      },
    },
  };
}
