import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { runCommand } from './commands.js';

const DEBIAN_KEYS = '/usr/share/keyrings/debian-archive-keyring.gpg';

/**
 * @typedef {object} Source A package that provides a program, and installs without root.
 * @property {string} manager The package manager's command, which must be on PATH.
 * @property {string} spec The package, with its version if that is pinned.
 * @property {(directory: string) => string} fetch Installs into the empty `directory`, and returns the executable's path.
 */

/**
 * Unpacks one package, without its dependencies. It downloads separate package lists, since the system's may be
 * missing or stale, and only root may update them.
 * @param {string} name
 * @param {string} executablePath Relative to the root of the package.
 * @param {string} [release] A Debian release to use instead of the system's sources.
 * @returns {Source}
 */
export function createDebianSource(name, executablePath, release) {
  return {
    manager: 'apt-get',
    spec: release ? `${name}/${release}` : name,
    fetch(directory) {
      const aptDirectory = path.join(directory, 'apt');
      const options = [
        '-qq',
        '-o',
        `Dir::State::Lists=${aptDirectory}/lists`,
        '-o',
        `Dir::Cache=${aptDirectory}`,
      ];
      mkdirSync(path.join(aptDirectory, 'lists/partial'), { recursive: true });
      if (release) {
        const sources = path.join(aptDirectory, 'sources.list');
        writeFileSync(
          sources,
          `deb [signed-by=${DEBIAN_KEYS}] http://deb.debian.org/debian ${release} main\n`,
        );
        options.push('-o', `Dir::Etc::SourceList=${sources}`, '-o', 'Dir::Etc::SourceParts=-');
      }
      runCommand('apt-get', [...options, 'update'], aptDirectory);
      runCommand('apt-get', [...options, 'download', name], aptDirectory);
      for (const file of readdirSync(aptDirectory).filter((fileName) => fileName.endsWith('.deb')))
        runCommand('dpkg', ['-x', file, directory], aptDirectory);
      rmSync(aptDirectory, { recursive: true });
      return path.join(directory, executablePath);
    },
  };
}

/**
 * @param {string} formula
 * @param {string} executablePath Relative to the formula's prefix.
 * @returns {Source}
 */
export function createHomebrewSource(formula, executablePath) {
  return {
    manager: 'brew',
    spec: formula,
    fetch() {
      runCommand('brew', ['install', formula]);
      return path.join(runCommand('brew', ['--prefix', formula]).trim(), executablePath);
    },
  };
}

/**
 * @param {string} spec A package of conda-forge, such as `python=3.15`.
 * @param {string} executablePath Relative to the root of the environment.
 * @returns {Source}
 */
export function createCondaSource(spec, executablePath) {
  return {
    manager: 'micromamba',
    spec,
    fetch(directory) {
      const prefix = path.join(directory, 'env');
      runCommand('micromamba', [
        'create',
        '--yes',
        '--quiet',
        '--prefix',
        prefix,
        '--channel',
        'conda-forge',
        spec,
      ]);
      return path.join(prefix, executablePath);
    },
  };
}

/**
 * Installs an npm package that is too large for package.json.
 * @param {string} spec
 * @param {string} command
 * @returns {Source}
 */
export function createNpmSource(spec, command) {
  return {
    manager: 'npm',
    spec,
    fetch(directory) {
      const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
      runCommand('npm', ['install', '--global=false', '--prefix', directory, ...options, spec], directory);
      return path.join(directory, 'node_modules/.bin', command);
    },
  };
}

/**
 * @param {string} spec A main package and its version, as `go install` takes them.
 * @param {string} command
 * @returns {Source}
 */
export function createGoSource(spec, command) {
  return {
    manager: 'go',
    spec,
    fetch(directory) {
      runCommand('env', [`GOBIN=${directory}`, 'CGO_ENABLED=0', 'go', 'install', spec], directory);
      return path.join(directory, command);
    },
  };
}
