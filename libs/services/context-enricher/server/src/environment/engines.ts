import { isOnThisMachine, removeUrlPassword } from '../external/addresses';
import {
  type CapabilityEnvironment,
  type Command,
  createMissingTarget,
  createUnlistedTarget,
  type Probe,
  type Target,
} from './capability';

export interface EngineProbe extends Probe {
  readonly command: readonly string[];
  /**
   * Fields of the `--format` template. Commands and labels are excluded, because they often contain secrets.
   */
  readonly fields: readonly string[];
}

/** Docker and Podman take the same commands. */
export const ENGINE_PROBES: readonly EngineProbe[] = [
  {
    name: 'containers',
    words: ['container', 'containers', 'port', 'ports', 'running'],
    overview: true,
    command: ['ps', '--all'],
    fields: ['Names', 'Image', 'State', 'Status', 'Ports'],
  },
  { name: 'images', words: ['image', 'images'], command: ['images'], fields: ['Repository', 'Tag', 'Size'] },
  { name: 'volumes', words: ['volume', 'volumes'], command: ['volume', 'ls'], fields: ['Name', 'Driver'] },
  {
    name: 'networks',
    words: ['network', 'networks'],
    command: ['network', 'ls'],
    fields: ['Name', 'Driver'],
  },
];

export interface Engine {
  readonly context: string;
  /** Undefined if the context does not exist. */
  readonly address: string | undefined;
  /** The argument that selects this engine, overriding the client's own settings. */
  readonly selector: string;
}

export function createEngine(address: string, flag: string): Engine {
  return { context: removeUrlPassword(address), address, selector: `${flag}=${address}` };
}

/** Returns the current engine and the engines that the settings list. */
export function listEngineTargets(
  kind: 'docker' | 'podman',
  environment: CapabilityEnvironment,
  client: Omit<Command, 'args'>,
  current: Engine,
  findEngine: (context: string) => Engine,
): Target<EngineProbe>[] {
  const allowedContexts = environment.config.contexts[kind];
  const others = [...new Set(allowedContexts)]
    .filter((context) => context !== current.context)
    .map(findEngine);
  return [current, ...others].map(({ context, address, selector }) => {
    if (address === undefined) return createMissingTarget(kind, context);
    if (context === current.context && !allowedContexts.includes(context) && !isOnThisMachine(address))
      return createUnlistedTarget(kind, context, 'its engine is not on this machine');
    return {
      context,
      address,
      async read({ command, fields }: EngineProbe) {
        const template = fields.map((field) => `{{.${field}}}`).join('|');
        const output = await environment.run({
          ...client,
          args: [selector, ...command, `--format=${template}`],
        });
        const keys = fields.map((field) => field.toLowerCase().replace('names', 'name'));
        return output
          .split(/\r?\n/)
          .map((line) => line.split('|'))
          .filter((cells) => cells.length === keys.length)
          .map((cells) =>
            Object.fromEntries(keys.flatMap((key, index) => (cells[index] ? [[key, cells[index]]] : []))),
          );
      },
    };
  });
}
