import { lstatSync, readlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isWithin } from '@groundwork/files';
import { listLockedAncestors, type SandboxBackend } from './sandbox-policy';

const BINARY_DIRECTORIES = ['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec'];

/**
 * Excludes the rest of /usr and /etc: /usr/src contains applications, and /usr/local/etc can contain tokens.
 */
const SYSTEM_PATHS = [
  ...['/', '/usr', '/usr/local'].flatMap((root) => BINARY_DIRECTORIES.map((name) => path.join(root, name))),
  ...['/usr/share', '/nix/store', '/etc/alternatives', '/etc/ld.so.cache', '/etc/localtime'],
];

export const bubblewrap: SandboxBackend = {
  name: 'bubblewrap',
  installHint:
    'Install bubblewrap (apt install bubblewrap, or dnf install bubblewrap), and allow it user namespaces: see docs/sandbox.md.',
  wrap(policy) {
    const { directory, tempDirectory: temp, locked, readable, hidden } = policy;
    const etcMountArgs = Object.entries({
      hosts: '127.0.0.1 localhost',
      passwd: `sandbox:x:${process.getuid?.()}:${process.getgid?.()}::/tmp:/bin/sh`,
    }).flatMap(([name, line]) => {
      const file = path.join(temp, `.${name}`);
      writeFileSync(file, `${line}\n`);
      return ['--ro-bind', file, `/etc/${name}`];
    });
    const hiddenSystemPaths = hidden.filter((hiddenPath) =>
      SYSTEM_PATHS.some((root) => isWithin(root, hiddenPath)),
    );
    return [
      'bwrap',
      ...['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
      ...SYSTEM_PATHS.flatMap(getSystemMountArgs),
      ...hiddenSystemPaths.flatMap((hiddenPath) => ['--tmpfs', hiddenPath]),
      ...etcMountArgs,
      ...['--proc', '/proc', '--dev', '/dev'],
      // Backed by disk, because tmpfs pages are not counted in any process's resident memory.
      ...['/tmp', '/dev/shm'].flatMap((mountPoint) => ['--bind', temp, mountPoint]),
      ...readable.flatMap((readablePath) => ['--ro-bind-try', readablePath, readablePath]),
      // A mount point cannot be renamed, which pins the ancestors of locked files.
      ...[temp, directory, ...listLockedAncestors(policy)].flatMap((writablePath) => [
        '--bind',
        writablePath,
        writablePath,
      ]),
      ...locked.flatMap((lockedPath) => ['--ro-bind', lockedPath, lockedPath]),
      ...['/', '/dev', ...hiddenSystemPaths].flatMap((mountPoint) => ['--remount-ro', mountPoint]),
      ...['--chdir', directory, '--'],
    ];
  },
};

function getSystemMountArgs(mountPoint: string): string[] {
  const stats = lstatSync(mountPoint, { throwIfNoEntry: false });
  if (!stats) return [];
  return stats.isSymbolicLink()
    ? ['--symlink', readlinkSync(mountPoint), mountPoint]
    : ['--ro-bind', mountPoint, mountPoint];
}
