import { readdirSync } from 'node:fs';
import path from 'node:path';
import { defineConfig, type RolldownOptions } from 'rolldown';
import { createImportControllersPlugin } from './import-controllers';
import { createLicenceNoticesPlugin } from './licence-notices';
import { createPrecomputePlugin } from './precompute';
import { groupStartUpChunks } from './start-up-chunks';
import { createUnusedNestPlugin, UNUSED_NEST_INTEGRATIONS } from './unused-nest';

/** reflect-metadata must run before Nest, and the bundler preserves module order only within a chunk. */
const NEST_CHUNK = {
  name: 'nest',
  test: /node_modules\/(@nestjs|reflect-metadata)\//,
};

/** Nest does not declare `sideEffects`. Only its packages' index files have one: they load reflect-metadata. */
const WITHOUT_SIDE_EFFECTS = /\.ts$|\/node_modules\/(rxjs\/|@exodus\/bytes\/|@nestjs\/\w+\/(?!index\.js))/;

const apps = readdirSync('apps').map((app): [string, string] => [app, `apps/${app}/src/main.ts`]);

/** `x.worker.ts` becomes `dist/workers/x.cjs`, which package.json exports to the code as `#workers/x`. */
const workers = readdirSync('libs', { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.worker.ts'))
  .map((file): [string, string] => [`workers/${path.basename(file, '.worker.ts')}`, `libs/${file}`]);

const options = {
  input: Object.fromEntries([...apps, ...workers]),
  platform: 'node',
  preserveEntrySignatures: false,
  tsconfig: 'tsconfig.json',
  external: [UNUSED_NEST_INTEGRATIONS],
  resolve: {
    alias: {
      // Its main file is a UMD module, whose imports a bundler cannot follow.
      'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
      // On Node it resolves to CommonJS, which cannot be tree-shaken.
      'rxjs/operators': path.resolve('node_modules/rxjs/dist/esm/operators/index.js'),
      rxjs: path.resolve('node_modules/rxjs/dist/esm/index.js'),
      // The gateway validates nothing against a JSON Schema, and the SDK's shim for Node would load Ajv for that.
      '@modelcontextprotocol/server/_shims': path.resolve(
        'node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs',
      ),
    },
  },
  plugins: [
    createPrecomputePlugin(),
    createImportControllersPlugin(),
    createUnusedNestPlugin(),
    createLicenceNoticesPlugin(),
  ],
  transform: { target: 'node26' },
  // A library's index re-exports all of it; a command should load only the files that it uses.
  treeshake: { moduleSideEffects: (id) => !WITHOUT_SIDE_EFFECTS.test(id) },
  output: {
    dir: 'dist',
    cleanDir: true,
    // Node loads CommonJS faster than ES modules, for which it also runs every lazy getter of a built-in module.
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    // The intro precedes an entry's `require` calls, so the cache covers all of its chunks.
    intro: ({ name, isEntry }) =>
      isEntry && apps.some(([app]) => app === name) ? "require('node:module').enableCompileCache();" : '',
    entryFileNames: '[name].cjs',
    chunkFileNames: 'chunks/[name]-[hash].cjs',
    minify: true,
    keepNames: true,
  },
} satisfies RolldownOptions;

export default defineConfig({
  ...options,
  output: { ...options.output, codeSplitting: { groups: [await groupStartUpChunks(options), NEST_CHUNK] } },
});
