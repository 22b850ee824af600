import { readFileSync } from 'node:fs';

const { paths } = JSON.parse(
  readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8'),
).compilerOptions;

const shared = {
  roots: ['<rootDir>/apps', '<rootDir>/libs', '<rootDir>/tools'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: Object.fromEntries(
    Object.entries(paths).map(([alias, [file]]) => [
      `^${alias.replace('*', '([^/]+)')}$`,
      `<rootDir>/${file.replace('*', '$1')}`,
    ]),
  ),
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        swcrc: false,
        jsc: {
          target: 'esnext',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
};

export default {
  globalSetup: '<rootDir>/tools/setup/jest-setup.js',
  // This only ends a test that hangs. It exceeds the timeout of `waitUntil`, whose error names the failed assertion.
  testTimeout: 180_000,
  maxWorkers: 2,
  workerIdleMemoryLimit: '1GB',
  projects: [
    { ...shared, displayName: 'quick', testMatch: ['**/*.test.ts', '!**/*.{full,live}.test.ts'] },
    { ...shared, displayName: 'full', testMatch: ['**/*.full.test.ts'] },
    // Live tests call hosted services with the user's accounts, so they run only on request.
    ...(process.env.GROUNDWORK_LIVE_TESTS === 'true'
      ? [{ ...shared, displayName: 'live', testMatch: ['**/*.live.test.ts'] }]
      : []),
  ],
};
