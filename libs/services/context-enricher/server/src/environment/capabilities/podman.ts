import { tryParseJson } from '@groundwork/json';
import { filterEnv } from '@groundwork/processes';
import * as z from 'zod';
import type { Capability } from '../capability';
import { createEngine, type Engine, ENGINE_PROBES, type EngineProbe, listEngineTargets } from '../engines';

const Connections = z
  .array(z.object({ Name: z.string(), URI: z.string(), Default: z.boolean().optional() }))
  .catch([]);
const FORWARDED_ENV = /^(CONTAINER_SSHKEY|SSH_AUTH_SOCK)$/;
/** The flag overrides `remote = true` in containers.conf. */
const NATIVE: Engine = { context: 'local', address: 'unix://', selector: '--remote=false' };

export const podman: Capability<EngineProbe> = {
  name: 'podman',
  names: ['podman'],
  nouns: ['containers'],
  hints: ['container', 'images', 'volumes', 'compose', 'services'],
  probes: [
    ...ENGINE_PROBES,
    { name: 'pods', words: ['pod', 'pods'], command: ['pod', 'ps'], fields: ['Name', 'Status'] },
  ],
  async listTargets(environment) {
    const program = environment.programs.find('podman');
    if (!program) return [];
    const { CONTAINER_CONNECTION, CONTAINER_HOST } = environment.variables;
    const client = { program, variables: filterEnv(environment.variables, FORWARDED_ENV) };
    // Except on Linux, Podman runs in a virtual machine that is reached through its default connection.
    const isNative = process.platform === 'linux';
    const needsConnections =
      !isNative || CONTAINER_CONNECTION !== undefined || environment.config.contexts.podman.length > 0;
    const connections = needsConnections
      ? Connections.parse(
          tryParseJson(
            await environment.run({ ...client, args: ['system', 'connection', 'list', '--format=json'] }),
          ),
        )
      : [];

    const findEngine = (context: string): Engine =>
      context.includes('://')
        ? createEngine(context, '--url')
        : {
            context,
            address: connections.find(({ Name }) => Name === context)?.URI,
            selector: `--connection=${context}`,
          };
    const chosen = CONTAINER_CONNECTION ?? CONTAINER_HOST;
    const defaultEngine = isNative
      ? NATIVE
      : findEngine(connections.find(({ Default }) => Default)?.Name ?? 'podman-machine-default');
    return listEngineTargets(
      'podman',
      environment,
      client,
      chosen ? findEngine(chosen) : defaultEngine,
      findEngine,
    );
  },
};
