import path from 'node:path';
import { resolvePackagePath } from '@groundwork/files';
import type { Files } from '@groundwork/git';
import type { Settings } from '../settings';
import { ensureInstalled } from './installs';
import { readPythonLockfile } from './lockfiles';
import { findPython, type Interpreter } from './python-interpreter';
import { readPythonRequirements } from './python-requirements';
import type { PrepareOptions, Runtime, Toolchain } from './runtime';

const INSTALL_ARGS = [
  ...['install', '--only-binary=:all:', '--target=packages', '--requirement=requirements.txt'],
  ...[
    '--constraint=locked.txt',
    '--no-user',
    '--no-input',
    '--disable-pip-version-check',
    '--progress-bar=off',
  ],
];

/** After its last retry, pip reports an unreachable index as a package with no versions. */
const UNREACHABLE_PATTERN = /Retry\(total=0,.* broken by '(\w+)[^]*\(from versions: none\)/;

export class PythonRuntime implements Runtime {
  readonly testPattern = 'tests/test_*.py';
  private interpreter: Interpreter | undefined;

  constructor(private readonly settings: Settings) {}

  isTest(file: string): boolean {
    return /((^|\/)test_[^/]*|_test)\.py$/.test(file);
  }

  getStartCommand(files: Files): string | undefined {
    if (files.has('app/__main__.py')) return 'python3 -m app';
    return files.has('main.py') ? 'python3 main.py' : undefined;
  }

  async prepare(files: Files, options: PrepareOptions): Promise<Toolchain> {
    const declared = readPythonRequirements(files);
    const lockfile = readPythonLockfile(files);
    const { executable, version, prefixes, pytestVersion } = (this.interpreter ??= await findPython(
      this.settings.variables,
    ));
    const constraints = [...lockfile.constraints, ...declared.constraints];
    const requirements =
      pytestVersion === null
        ? [...declared.requirements, 'pytest']
        : declared.requirements.filter(
            (line) => constraints.length > 0 || !isSatisfiedByPytest(line, pytestVersion),
          );
    const script = ['-I', resolvePackagePath('runners', 'python_install.py')];
    const install = {
      command: executable,
      args: [...script, ...INSTALL_ARGS],
      manifests: {
        'requirements.txt': requirements.join('\n'),
        'locked.txt': constraints.join('\n'),
        'hashes.json': JSON.stringify([...lockfile.hashes, ...declared.hashes]),
      },
      envPattern: /^PIP_\w+$/,
      version,
      unreachablePattern: UNREACHABLE_PATTERN,
      trial: {
        args: [...script, '--trial'],
        manifests: {},
        suggestion: `Install pip 26 for ${executable}, or put another python3 that has it first on PATH.`,
      },
    };
    const packages =
      requirements.length === 0
        ? []
        : [path.join(await ensureInstalled(install, this.settings, options), 'packages')];
    const interpreterPaths = prefixes.flatMap((prefix) =>
      ['bin', 'lib', 'lib64', 'pyvenv.cfg'].map((name) => path.join(prefix, name)),
    );
    return {
      testCommand: [
        executable,
        '-I',
        '-B',
        resolvePackagePath('runners', 'python_tests.py'),
        packages.join(''),
      ],
      readable: [...interpreterPaths, ...packages, resolvePackagePath('runners')],
      binDirectories: [path.dirname(executable)],
      links: {},
      serverEnv: { PYTHONPATH: ['src', ...packages].join(path.delimiter), PYTHONUNBUFFERED: '1' },
    };
  }
}

/** Whether `requirement` is only a minimum for pytest that `installedVersion` meets, as in the template. */
function isSatisfiedByPytest(requirement: string, installedVersion: string): boolean {
  const minVersion = /^pytest ?>= ?([\d.]+)$/.exec(requirement)?.[1];
  return minVersion !== undefined && installedVersion.localeCompare(minVersion, 'en', { numeric: true }) >= 0;
}
