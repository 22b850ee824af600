import { listLockedAncestors, type SandboxBackend } from './sandbox-policy';

const SYSTEM_PATHS = [
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes', '/bin', '/sbin'],
  ...['/usr/bin', '/usr/lib', '/usr/libexec', '/usr/share', '/Library/Frameworks', '/Library/Developer'],
  ...['/private/var/db/timezone', '/private/var/select', '/private/etc/hosts', '/nix/store'],
  ...['/opt/homebrew', '/usr/local'].flatMap((root) =>
    ['Cellar', 'opt', 'lib', 'etc/openssl@3'].map((name) => `${root}/${name}`),
  ),
];
const DEVICES = ['/dev/null', '/dev/zero', '/dev/random', '/dev/urandom'];

/** macOS has no network namespaces, so loopback is blocked too. In a profile, the last matching rule wins. */
export const seatbelt: SandboxBackend = {
  name: 'sandbox-exec',
  installHint:
    'sandbox-exec is part of macOS, but cannot start inside another sandbox. Run Groundwork from a terminal.',
  wrap(policy) {
    const { directory, tempDirectory: temp, locked, readable, hidden, port } = policy;
    const paths: string[] = [];
    // Paths are passed as parameters, so that no path is parsed as profile syntax.
    const createRules = (
      action: string,
      match: 'subpath' | 'literal',
      rulePaths: readonly string[],
    ): string[] =>
      rulePaths.map((rulePath) => `(${action} (${match} (param "P${paths.push(rulePath) - 1}")))`);
    const profile = [
      '(version 1) (deny default)',
      '(allow process-exec process-fork file-read-metadata)',
      '(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os") (sysctl-name "kern.hostname" "kern.version" "kern.argmax" "kern.maxfilesperproc"))',
      '(allow signal process-info* (target same-sandbox))',
      ...createRules('allow file-read*', 'literal', ['/']),
      ...createRules('allow file-read*', 'subpath', SYSTEM_PATHS),
      ...createRules('deny file-read-data', 'subpath', hidden),
      ...createRules('allow file-read* file-read-data', 'subpath', [...readable, directory, temp]),
      ...createRules('allow file-read* file-write-data', 'literal', DEVICES),
      ...createRules('allow file-write*', 'subpath', [directory, temp]),
      ...createRules('deny file-write* file-link', 'subpath', locked),
      ...createRules('deny file-write-unlink', 'literal', [directory, ...listLockedAncestors(policy)]),
      ...(port === undefined
        ? []
        : [
            `(allow network-bind network-inbound (local ip "localhost:${port}"))`,
            `(allow network-outbound (remote ip "localhost:${port}"))`,
            ...createRules('allow network-outbound', 'subpath', readable),
          ]),
    ];
    const parameters = paths.flatMap((rulePath, index) => ['-D', `P${index}=${rulePath}`]);
    return ['/usr/bin/sandbox-exec', ...parameters, '-p', profile.join('\n')];
  },
};
