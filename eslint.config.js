import js from '@eslint/js';
import { createProjectGraphAsync, readCachedProjectGraph } from '@nx/devkit';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';
import { noImportCycles } from './tools/workspace/src/no-import-cycles.js';

// Without a cached project graph, the boundary rule prints a warning and passes. This writes a current graph,
// and throws if the rule could not read it.
await createProjectGraphAsync();
const projects = Object.values(readCachedProjectGraph().nodes);

const SHARED_LAYERS = ['upstreams', 'platform', 'contracts'];
const SERVICE_LAYERS = ['service-cli', 'service', 'service-contract'];
const PRODUCT_LAYERS = ['front-end', 'catalog', ...SERVICE_LAYERS, ...SHARED_LAYERS];

/** The layers that each layer may import. A project has the tag `layer:<name>`. */
const ALLOWED_LAYERS = {
  tooling: ['testing', 'registry', ...PRODUCT_LAYERS],
  testing: ['platform', 'contracts'],
  app: ['registry', ...PRODUCT_LAYERS],
  registry: PRODUCT_LAYERS,
  'service-cli': ['service', 'service-contract', ...SHARED_LAYERS],
  'front-end': ['front-end', 'catalog', ...SHARED_LAYERS],
  catalog: SHARED_LAYERS,
  service: ['service-contract', ...SHARED_LAYERS],
  upstreams: SHARED_LAYERS,
  platform: ['platform', 'contracts'],
  'service-contract': ['service-contract', 'contracts'],
  contracts: [],
};

const toLayerTags = (layers) => layers.map((layer) => `layer:${layer}`);

const layerConstraints = Object.entries(ALLOWED_LAYERS).map(([layer, allowedLayers]) => ({
  sourceTag: `layer:${layer}`,
  onlyDependOnLibsWithTags: toLayerTags(allowedLayers),
  ...(['service-contract', 'contracts'].includes(layer) && { allowedExternalImports: ['zod'] }),
}));

/** The Nx plugin tags each library of a service `service:<name>`. Of another service, it may import only the contract. */
const serviceConstraints = [...new Set(projects.flatMap(({ data }) => data.tags))]
  .filter((tag) => tag.startsWith('service:'))
  .map((tag) => ({
    sourceTag: tag,
    onlyDependOnLibsWithTags: [tag, ...toLayerTags(['service-contract', ...SHARED_LAYERS])],
  }));

const depConstraints = [...layerConstraints, ...serviceConstraints];
const createBoundaryRule = (options) => ['error', { depConstraints, ...options }];

export default defineConfig(
  { ignores: ['dist', 'coverage', '.nx', '.tools', 'templates', 'tools/build/rolldown.config.*.js'] },
  js.configs.recommended,
  {
    files: ['*.js', 'bin/*.js', 'examples/**/*.js'],
    languageOptions: {
      globals: Object.fromEntries(
        ['URL', 'crypto', 'process', 'setInterval', 'clearInterval'].map((name) => [name, 'readonly']),
      ),
    },
  },
  {
    files: ['runners/*.{mjs,cjs}', 'tools/**/*.cjs'],
    languageOptions: { globals: { process: 'readonly', setTimeout: 'readonly' } },
  },
  {
    files: ['{apps,libs,tools}/**/*.{ts,js}'],
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { '@nx': nx, workspace: { rules: { 'no-import-cycles': noImportCycles } } },
    rules: {
      '@nx/enforce-module-boundaries': createBoundaryRule(),
      'workspace/no-import-cycles': 'error',
      '@typescript-eslint/no-confusing-void-expression': 'off',
      // The SDK marks its low-level Server as being for advanced use, which a gateway is.
      '@typescript-eslint/no-deprecated': ['error', { allow: ['Server'] }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      // Nest declares its options objects as classes.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      eqeqeq: 'error',
      // The type checker reports undefined names, in JavaScript too.
      'no-undef': 'off',
    },
  },
  {
    files: ['{apps,libs,tools}/**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    // On stdio, stdout carries the protocol.
    files: ['{apps,libs}/**/*.ts'],
    rules: { 'no-console': 'error' },
  },
  {
    files: ['**/*.test.ts', '**/fixtures/*.ts'],
    rules: {
      '@nx/enforce-module-boundaries': createBoundaryRule({
        allow: ['@groundwork/testing', 'fast-check'],
        checkDynamicDependenciesExceptions: ['@groundwork/.*'],
      }),
    },
  },
  {
    files: ['**/*.test.ts'],
    extends: [ts.configs.disableTypeChecked],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-floating-promises': 'error',
    },
    languageOptions: { parserOptions: { projectService: true } },
  },
);
