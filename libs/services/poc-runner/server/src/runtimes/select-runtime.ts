import { GroundworkError } from '@groundwork/contracts';
import type { Files } from '@groundwork/git';
import type { ProjectRecord } from '../projects/project-record';
import { findTestCommands, FRAMEWORKS, listTestCommands, startsNodeRunner } from './test-commands';

type RuntimeName = ProjectRecord['runtime'];

const UNSUPPORTED_RUNNERS = [
  ...[
    'ava',
    'tap',
    'tape',
    'uvu',
    'qunit',
    'jasmine',
    'karma',
    'playwright',
    'cypress',
    'react-scripts',
    'ng',
  ],
  ...['bun', 'deno', 'go test', 'cargo', 'mvn', 'mvnw', 'gradle', 'gradlew', 'dotnet', 'rspec', 'phpunit'],
  // pytest is supported only if the project was created with the Python runtime.
  'pytest',
];

const NODE_FILE = /\.([cm]?[jt]sx?|vue|svelte)$|^package\.json$/;
const PYTHON_FILE = /\.py$|^pyproject\.toml$|^requirements\.txt$/;
const ROOT_MANIFEST = /^(package\.json|pyproject\.toml|requirements\.txt|setup\.py)$/;

/** Each entry has a pattern for source files and a pattern for the build file in the root directory. */
const UNSUPPORTED_LANGUAGES: readonly (readonly [name: string, source: RegExp, manifest: RegExp])[] = [
  ['Go', /\.go$/, /^go\.(mod|work)$/],
  ['Rust', /\.rs$/, /^Cargo\.toml$/],
  ['Java', /\.java$/, /^(pom\.xml|build\.gradle)$/],
  ['Kotlin', /\.kt$/, /^build\.gradle\.kts$/],
  ['Scala', /\.scala$/, /^build\.sbt$/],
  ['Clojure', /\.clj[cs]?$/, /^(project\.clj|deps\.edn)$/],
  ['.NET', /\.(cs|fs|vb)$/, /^[^/]+\.(slnx?|[cf]sproj)$/],
  ['C or C++', /\.(cc?|cpp|cxx|hh?|hpp)$/, /^(CMakeLists\.txt|meson\.build|configure\.ac)$/],
  ['Ruby', /\.rb$/, /^(Gemfile|[^/]+\.gemspec)$/],
  ['PHP', /\.php$/, /^composer\.json$/],
  ['Swift', /\.swift$/, /^Package\.swift$/],
  ['Dart', /\.dart$/, /^pubspec\.yaml$/],
  ['Elixir', /\.exs?$/, /^mix\.exs$/],
  ['Erlang', /\.erl$/, /^rebar\.config$/],
  ['Haskell', /\.hs$/, /^(stack\.yaml|[^/]+\.cabal)$/],
  ['OCaml', /\.mli?$/, /^dune-project$/],
  ['Zig', /\.zig$/, /^build\.zig$/],
  ['Julia', /\.jl$/, /^Project\.toml$/],
  ['R', /\.R$/, /^DESCRIPTION$/],
  ['Perl', /\.p[lm]$/, /^(cpanfile|Makefile\.PL)$/],
  ['Lua', /\.lua$/, /^[^/]+\.rockspec$/],
];

/** The runtime of a new project. Throws VALIDATION_ERROR if the template's language or test runner is unsupported. */
export function selectTemplateRuntime(files: Files): RuntimeName {
  const paths = [...files.keys()];
  const countPaths = (pattern: RegExp): number => paths.filter((path) => pattern.test(path)).length;
  const [nodeCount, pythonCount] = [countPaths(NODE_FILE), countPaths(PYTHON_FILE)];
  const [language] = UNSUPPORTED_LANGUAGES.map(([name, source, manifest]) => ({
    name,
    sourceCount: countPaths(source),
    hasManifest: countPaths(manifest) > 0,
  }))
    // A root build file decides the language regardless of the number of scripts or web assets, unless a Node
    // or Python manifest exists too.
    .filter(
      ({ sourceCount, hasManifest }) =>
        sourceCount + Number(hasManifest) > Math.max(nodeCount, pythonCount) ||
        (hasManifest && sourceCount > 0 && countPaths(ROOT_MANIFEST) === 0),
    )
    .sort((a, b) => b.sourceCount - a.sourceCount);
  if (!language && pythonCount > nodeCount) return 'python';

  // Most files of a Node addon or a Python extension module are in another language, so the tests determine
  // the runtime.
  const commands = listTestCommands(files);
  if (!startsNodeRunner(commands)) {
    const hasPythonTests = files.has('pyproject.toml') && countPaths(/^tests?\/test_[^/]*\.py$/) > 0;
    if ((language && hasPythonTests) || findTestCommands('pytest', commands).length > 0) return 'python';
    if (language) throw createUnsupportedError(`The template is written in ${language.name}`);
  }
  return selectRuntime('node', files);
}

/**
 * The runtime that the `test` scripts in `files` name. Those scripts are locked, so only an approved change selects
 * another one. The language never changes: no added file can replace pytest.
 */
export function selectRuntime(current: RuntimeName, files: Files): RuntimeName {
  if (current === 'python') return current;
  const commands = listTestCommands(files);
  const runtimes = new Set(
    Map.groupBy(commands, ({ directory }) => directory)
      .values()
      .flatMap((group): RuntimeName[] => {
        const isNamed = (runner: string): boolean => findTestCommands(runner, group).length > 0;
        const framework = FRAMEWORKS.find(isNamed);
        if (framework) return [framework];
        if (startsNodeRunner(group)) return ['node'];
        const runner = UNSUPPORTED_RUNNERS.find(isNamed);
        if (runner === undefined) return [];
        throw createUnsupportedError(`The "test" script runs ${runner}`);
      }),
  );
  const [runtime = 'node', other] = runtimes;
  if (other === undefined) return runtime;
  throw createUnsupportedError(`The workspaces use several test runners (${[...runtimes].join(', ')})`);
}

function createUnsupportedError(reason: string): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `${reason}. Groundwork runs one of node:test, Vitest, Jest, Mocha and pytest for each project.`,
    suggestion: 'Use a JavaScript, TypeScript or Python project whose tests are written for one of those.',
  });
}
