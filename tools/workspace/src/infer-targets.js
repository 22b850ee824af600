// An Nx plugin that gives every project its targets, so that a project.json needs only a name and tags.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** @typedef {import('@nx/devkit').TargetConfiguration} Target */
/** @typedef {{ name: string, text: string }} SourceFile */

/** The target that runs each Jest project of jest.config.js, and the names of its test files. */
const SUITES = {
  quick: { target: 'test', pattern: /(?<!\.(full|live))\.test\.ts$/ },
  full: { target: 'test-full', pattern: /\.full\.test\.ts$/ },
};

/** Code that starts the bundle, or a worker thread from `dist/workers`, directly or by loading a service. */
const USES_BUNDLE =
  /\b(CliHarness|BIN|runInTerminal)\b|\bdist\/[^'"`\s]*\.cjs|'@groundwork\/(threads|registry|[\w-]+\/server)'/;
const USES_TEST_PROGRAMS = /\b(getTestExecutable|getStubbedPath|startNats|startNatsCluster)\b/;
const USES_ALL_FILES = /\bcopyWorkspace\b/;

/** A suite of at least this many files runs alone, on Jest's two workers. Smaller suites run two at a time. */
const MIN_FILES_FOR_WORKERS = 15;

/** @type {import('@nx/devkit').CreateNodes} */
export const createNodes = [
  '{apps,libs,tools}/**/project.json',
  (projectFiles, _options, { workspaceRoot }) =>
    projectFiles.map((projectFile) => {
      const root = path.dirname(projectFile);
      return [projectFile, { projects: { [root]: inferProject(root, readSources(workspaceRoot, root)) } }];
    }),
];

/**
 * @param {string} workspaceRoot
 * @param {string} root The project's directory, relative to `workspaceRoot`.
 * @returns {SourceFile[]}
 */
function readSources(workspaceRoot, root) {
  const directory = path.join(workspaceRoot, root);
  return readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => ({ name, text: readFileSync(path.join(directory, name), 'utf8') }));
}

/**
 * @param {string} root
 * @param {readonly SourceFile[]} sources
 * @returns {Omit<import('@nx/devkit').ProjectConfiguration, 'root'>}
 */
function inferProject(root, sources) {
  const isApp = root.startsWith('apps/');
  const service = /^libs\/services\/([^/]+)\//.exec(root)?.[1];
  return {
    projectType: isApp ? 'application' : 'library',
    tags: service === undefined ? [] : [`service:${service}`],
    targets: {
      // Typed ESLint takes 12 s to start, so one task checks all projects.
      lint: createDelegatingTarget('workspace:eslint', 'workspace:knip'),
      typecheck: createDelegatingTarget('workspace:tsc'),
      // The end-to-end tests cover a project that has no tests. Nx starts the task with the most dependents
      // first, so these delegations also keep the longest suites from starting last.
      test: createDelegatingTarget('e2e:test'),
      ...(isApp && {
        'test-full': createDelegatingTarget('e2e:test-full'),
        build: createDelegatingTarget('bundle:build'),
        serve: createServeTarget(path.basename(root)),
      }),
      ...inferTestTarget('quick', root, sources),
      ...inferTestTarget('full', root, sources),
    },
  };
}

/**
 * @param {...string} tasks Each is `project:target`.
 * @returns {Target}
 */
function createDelegatingTarget(...tasks) {
  return { executor: 'nx:noop', dependsOn: tasks, cache: true, inputs: ['default'] };
}

/**
 * @param {string} app A directory in `apps`.
 * @returns {Target}
 */
function createServeTarget(app) {
  const command = app === 'cli' ? 'node bin/groundwork.js serve --host 127.0.0.1' : `node dist/${app}.cjs`;
  return { command, continuous: true, dependsOn: ['bundle:build'] };
}

/**
 * @param {keyof typeof SUITES} suite
 * @param {string} root
 * @param {readonly SourceFile[]} sources
 * @returns {Record<string, Target>} Empty if the project has no test file of `suite`.
 */
function inferTestTarget(suite, root, sources) {
  const { target, pattern } = SUITES[suite];
  const testFiles = sources.filter(({ name }) => pattern.test(name));
  if (testFiles.length === 0) return {};

  const suiteFiles = [...testFiles, ...sources.filter(({ name }) => !name.endsWith('.test.ts'))];
  // libs/testing defines the helpers that the patterns match. Most projects import it, so an input of its tests
  // would mark all of them as affected.
  const code = root === 'libs/testing' ? '' : suiteFiles.map(({ text }) => text).join('\n');
  const usesBundle = USES_BUNDLE.test(code);
  const usesTestPrograms = suite === 'full' || usesBundle || USES_TEST_PROGRAMS.test(code);
  const usesWorkers = testFiles.length >= MIN_FILES_FOR_WORKERS;
  const resultFile = `test-results/{projectName}.${suite}.json`;
  return {
    [target]: {
      command: [
        'node --experimental-vm-modules --disable-warning=ExperimentalWarning node_modules/jest/bin/jest.js',
        `./{projectRoot}/ --selectProjects=${suite} --json --outputFile=${resultFile}`,
        ...(usesWorkers ? [] : ['--runInBand']),
      ].join(' '),
      parallelism: !usesWorkers,
      dependsOn: [
        ...(usesBundle ? ['bundle:build'] : []),
        ...(usesTestPrograms ? [`setup:install-${suite}-programs`] : []),
      ],
      cache: true,
      inputs: [
        'default',
        '^production',
        'testData',
        'toolchain',
        '{workspaceRoot}/jest.config.js',
        '{workspaceRoot}/tools/setup/**/*.js',
        ...(usesBundle ? ['bundleSources', 'runtimeFiles'] : []),
        ...(USES_ALL_FILES.test(code) ? ['allFiles'] : []),
      ],
      outputs: [`{workspaceRoot}/${resultFile}`],
    },
  };
}
