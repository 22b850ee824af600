// Installs the dependencies and builds the bundle. npm also runs this before it packs, and when it installs from a git URL.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { installDependencies } from './dependencies.js';
import { runCommand, WORKSPACE } from './commands.js';

const { env } = process;
const isGlobalGitInstall =
  env.npm_config_global === 'true' && path.basename(WORKSPACE).startsWith('git-clone');
// For a git URL npm runs this twice, and sets this variable on the first pass.
const isFirstPass = Boolean(env._PACOTE_NO_PREPARE_);

if (!(isGlobalGitInstall && isFirstPass)) {
  installDependencies();
  // The bundler runs without Nx: a temporary clone or an image build has no cache to use.
  runCommand(process.execPath, [
    'node_modules/rolldown/bin/cli.mjs',
    '--config',
    'tools/build/rolldown.config.ts',
  ]);
  if (isGlobalGitInstall) repairGlobalInstall();
}

/**
 * The first pass inherits `-g`. It replaces the package's directory with a link to this temporary clone,
 * which would leave the user with no command and no error.
 * @returns {void}
 */
function repairGlobalInstall() {
  const packageDirectory = path.join(
    env.npm_config_global_prefix ?? '',
    'lib/node_modules',
    env.npm_package_name ?? '',
  );
  if (!lstatSync(packageDirectory, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(packageDirectory) !== WORKSPACE) return;
  unlinkSync(packageDirectory);
  mkdirSync(packageDirectory);
}
