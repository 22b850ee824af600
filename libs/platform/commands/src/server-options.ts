import type { Settings } from '@groundwork/config';
import { type Command, Option } from 'commander';
import { parsePort } from './parse-port';

export interface ServerFlags {
  readonly stdio?: boolean;
  readonly host?: string;
  readonly port?: number;
  readonly internalPort?: number;
}

const INTERNAL_PORT_DESCRIPTION = 'A port for /healthz, /readyz and /metrics, with no token';

/** Adds the options that `groundwork serve` and the gateway app share. */
export function addGatewayOptions(command: Command): Command {
  return command
    .description('Serve MCP over HTTP, or over stdio')
    .addOption(
      new Option('--stdio', 'Speak MCP on stdin and stdout').conflicts(['host', 'port', 'internalPort']),
    )
    .option('--host <address>', 'The address to listen on (default: 127.0.0.1)')
    .option('--port <number>', 'The port to listen on, or 0 for any free one (default: 8080)', parsePort)
    .option('--internal-port <number>', INTERNAL_PORT_DESCRIPTION, parsePort);
}

/** Adds the options that `groundwork service` and the service apps share. */
export function addServiceOptions(command: Command): Command {
  return command
    .description('Run one service on NATS')
    .option('--internal-port <number>', INTERNAL_PORT_DESCRIPTION, parsePort)
    .option('--host <address>', 'The address of that port (default: 127.0.0.1)');
}

/** Returns `settings` with `http` overridden by the address flags that are set. */
export function applyServerFlags(settings: Settings, flags: ServerFlags): Settings {
  const { host, port, internalPort } = { ...settings.http, ...flags };
  return { ...settings, http: { ...settings.http, host, port, internalPort } };
}
