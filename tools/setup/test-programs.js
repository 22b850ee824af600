// Installs the real programs that a suite runs: `node test-programs.js quick`, `full`, `bench` or `cluster`.
import path from 'node:path';
import { WORKSPACE } from './commands.js';
import { ensureProgram } from './ensure-program.js';
import {
  createCondaSource,
  createDebianSource,
  createGoSource,
  createHomebrewSource,
  createNpmSource,
} from './package-sources.js';

/**
 * @typedef {object} Program
 * @property {string} command Its name on PATH, or else in `.tools/bin`.
 * @property {readonly ('quick' | 'full' | 'bench' | 'cluster')[]} suites The suites that need it. Only `full` may need a large program.
 * @property {readonly import('./package-sources.js').Source[]} sources In order of preference.
 */

/** @type {Program} */
const BUBBLEWRAP = {
  command: 'bwrap',
  suites: ['quick', 'full'],
  sources: [createDebianSource('bubblewrap', 'usr/bin/bwrap'), createCondaSource('bubblewrap', 'bin/bwrap')],
};

const PLATFORM = `${process.platform}-${process.arch}`;

/** @type {readonly Program[]} */
const PROGRAMS = [
  {
    command: 'nats-server',
    suites: ['quick', 'full', 'cluster'],
    sources: [
      createGoSource('github.com/nats-io/nats-server/v2@v2.15.4', 'nats-server'),
      createHomebrewSource('nats-server', 'bin/nats-server'),
      // 2.10, the oldest that reads the deployments' config file.
      createDebianSource('nats-server', 'usr/sbin/nats-server', 'trixie'),
    ],
  },
  {
    command: 'python3',
    suites: ['quick'],
    sources: [
      createCondaSource('python=3.15', 'bin/python3'),
      createHomebrewSource('python3', 'bin/python3'),
    ],
  },
  {
    command: 'pytest',
    suites: ['quick'],
    sources: [createCondaSource('pytest', 'bin/pytest'), createHomebrewSource('pytest', 'bin/pytest')],
  },
  // macOS has its own sandbox.
  ...(process.platform === 'linux' ? [BUBBLEWRAP] : []),
  {
    command: 'rg',
    suites: ['bench'],
    sources: [
      createDebianSource('ripgrep', 'usr/bin/rg'),
      createCondaSource('ripgrep', 'bin/rg'),
      createHomebrewSource('ripgrep', 'bin/rg'),
    ],
  },
  {
    command: 'wrangler',
    suites: ['full', 'bench'],
    sources: [createNpmSource('wrangler@4.178.0', 'wrangler')],
  },
  // The installs are tested with both major versions, whichever is on PATH.
  { command: 'npm-11', suites: ['full'], sources: [createNpmSource('npm@11.21.3', 'npm')] },
  { command: 'npm-12', suites: ['full'], sources: [createNpmSource('npm@12.2.3', 'npm')] },
  { command: 'vitest', suites: ['full'], sources: [createNpmSource('vitest@5.1.2', 'vitest')] },
  { command: 'mocha', suites: ['full'], sources: [createNpmSource('mocha@12.0.3', 'mocha')] },
  {
    // The SDK declares no command, so the link points to its runtime executable.
    command: 'copilot-runtime',
    suites: ['full'],
    sources: [
      createNpmSource(
        '@github/copilot-sdk@1.0.34',
        `../@github/copilot-sdk-${PLATFORM}/prebuilds/${PLATFORM}/copilot-runtime`,
      ),
    ],
  },
  {
    command: 'mcp-conformance',
    suites: ['full'],
    sources: [createNpmSource('@modelcontextprotocol/conformance@0.1.16', 'conformance')],
  },
  {
    command: 'helm',
    suites: ['full'],
    sources: [createCondaSource('kubernetes-helm=4', 'bin/helm'), createHomebrewSource('helm', 'bin/helm')],
  },
  {
    command: 'etcd',
    suites: ['full'],
    sources: [createCondaSource('etcd', 'bin/etcd'), createHomebrewSource('etcd', 'bin/etcd')],
  },
  {
    command: 'kube-apiserver',
    suites: ['full'],
    sources: [createCondaSource('kubernetes-server=1.34', 'bin/kube-apiserver')],
  },
  {
    // It has a distinct name, since the kubectl on PATH may be a wrapper for a real cluster.
    command: 'kubectl-1.34',
    suites: ['full'],
    sources: [createCondaSource('kubernetes-client=1.34', 'bin/kubectl')],
  },
  {
    command: 'docker-compose',
    suites: ['full'],
    sources: [
      createCondaSource('docker-compose', 'bin/docker-compose'),
      createHomebrewSource('docker-compose', 'bin/docker-compose'),
    ],
  },
];

const TOOLS_DIRECTORY = path.join(WORKSPACE, '.tools');

for (const program of PROGRAMS.filter(({ suites }) => suites.some((suite) => process.argv.includes(suite)))) {
  if (ensureProgram(program, TOOLS_DIRECTORY)) continue;
  const managers = program.sources.map(({ manager }) => manager).join(' or ');
  console.error(
    `The tests need ${program.command}, which could not be installed with ${managers}. Put it on PATH or in ${TOOLS_DIRECTORY}/bin.`,
  );
  process.exitCode = 1;
}
