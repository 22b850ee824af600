import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Caller } from '@groundwork/calls';
import { InstalledExecutables } from '@groundwork/config';
import { type ErrorPayload, GroundworkError, type HealthCheck } from '@groundwork/contracts';
import { ensureStateDirectory } from '@groundwork/files';
import { filterEnv, NETWORK_VARIABLES } from '@groundwork/processes';
import type { ServerDefinition } from '@groundwork/upstreams/core';
import type { Settings } from '../settings';

/** What its sign-in needs to open a browser and reach the keyring. */
const DESKTOP_VARIABLES = /^((WAYLAND_)?DISPLAY|BROWSER|DBUS_SESSION_BUS_ADDRESS|XDG_\w+|WSL_\w+)$/;

const REMOTE_USE_ERROR: ErrorPayload = {
  code: 'FORBIDDEN',
  message: 'Work IQ answers as the user signed in where it runs, so it is not used over HTTP or NATS.',
  suggestion:
    'Use Groundwork on your own machine, on stdio or from the command line, without --url or NATS_URL.',
};

export function requireLocalUse(caller: Caller, { natsUrl }: Settings): void {
  if (!caller.local || natsUrl !== undefined) throw new GroundworkError(REMOTE_USE_ERROR);
}

/** Uses the user's installation. Groundwork never downloads one, since using the package accepts its licence. */
export function getWorkIqTransportConfig(settings: Settings): ServerDefinition['transport'] {
  const { variables, project, discovery } = settings;
  const [name = '', ...args] = discovery.workiq.command;
  const executables = new InstalledExecutables(variables, project === undefined ? [] : [project]);
  const command = path.isAbsolute(name) ? name : executables.find(name);
  if (command === undefined || !existsSync(command)) {
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `Work IQ is not set up: there is no "${name}"${command === undefined ? ' on PATH' : ''}.`,
      suggestion:
        'Install @microsoft/workiq and accept its licence yourself with "workiq accept-eula", or set discovery.workiq.command in config.yaml.',
    });
  }
  const env = {
    ...filterEnv(variables, NETWORK_VARIABLES, DESKTOP_VARIABLES),
    PATH: executables.searchPath,
    npm_config_offline: 'true',
  };
  return { type: 'stdio', command, args, env, cwd: ensureStateDirectory(settings) };
}

/** Work IQ is optional, so its absence is not a failure. The check starts no process. */
export function checkWorkIq(caller: Caller, settings: Settings): HealthCheck {
  const check = { name: 'Work IQ', status: 'ok' } as const;
  try {
    requireLocalUse(caller, settings);
    getWorkIqTransportConfig(settings);
    return { ...check, detail: 'It is started for a discovery once you consent.' };
  } catch (error) {
    if (error instanceof GroundworkError) return { ...check, detail: `Optional, and off. ${error.message}` };
    throw error;
  }
}
