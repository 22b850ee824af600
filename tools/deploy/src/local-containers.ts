import path from 'node:path';
import {
  BIN,
  createTempDirectory,
  findFreePort,
  getStubbedPath,
  getTestExecutable,
  RunningProcess,
  waitUntil,
  WORKSPACE,
  writeFiles,
} from '@groundwork/testing';
import { IMAGE_PACKAGE_DIRECTORY, readImageEnvironment } from './dockerfile';

export type StringRecord = Readonly<Record<string, string>>;

/** One container, as a Kubernetes manifest or a Compose file specifies it. */
export interface Container {
  readonly name: string;
  /** The executable first, optionally after `tini --`: `groundwork`, `nats-server` or `node`. */
  readonly command: readonly string[];
  readonly env: StringRecord;
  readonly ports: readonly number[];
  /** Each `host:port` at which other containers reach it. */
  readonly addresses: readonly string[];
  readonly mounts: readonly string[];
  /** The initial contents of the mounts, by absolute path. */
  readonly files: StringRecord;
  readonly readiness?: { readonly port: number; readonly path: string };
}

interface AllocatedContainer extends Container {
  readonly root: string;
  readonly localPorts: ReadonlyMap<number, number>;
}

/**
 * Runs containers as local processes. Only what a container engine provides is substituted: each mount becomes a
 * temporary directory, and each address a free port on loopback.
 */
export class LocalContainers {
  private readonly processes = new Map<string, RunningProcess>();

  /** `externalMappings` maps each address or path that no container provides to a local one. */
  static async create(
    containers: readonly Container[],
    externalMappings: StringRecord = {},
  ): Promise<LocalContainers> {
    const allocated: AllocatedContainer[] = [];
    for (const container of containers) {
      const localPorts = new Map<number, number>();
      for (const port of container.ports) localPorts.set(port, await findFreePort());
      allocated.push({ ...container, root: createTempDirectory(), localPorts });
    }
    return new LocalContainers(allocated, externalMappings);
  }

  private constructor(
    private readonly containers: readonly AllocatedContainer[],
    private readonly externalMappings: StringRecord,
  ) {}

  get logs(): string {
    return Array.from(this.processes.values(), ({ stderr }) => stderr).join('');
  }

  /** The loopback `host:port` to which `port` of the container `name` is mapped. */
  getAddress(name: string, port: number): string {
    return `127.0.0.1:${String(this.getContainer(name).localPorts.get(port))}`;
  }

  getVariable(name: string, variable: string): string {
    const container = this.getContainer(name);
    return this.localise(container, container.env[variable] ?? '');
  }

  /** With `cliArgs`, runs the CLI in the container instead of the container's command. */
  start(
    name: string,
    { cliArgs, PATH = getStubbedPath() }: { cliArgs?: string[]; PATH?: string } = {},
  ): RunningProcess {
    const container = this.getContainer(name);
    const localiseText = (text: string): string => this.localise(container, text);
    const localiseValues = (record: StringRecord): StringRecord =>
      Object.fromEntries(Object.entries(record).map(([key, text]) => [key, localiseText(text)]));
    writeFiles(container.root, Object.fromEntries(container.mounts.map((mount) => [`${mount}/.mount`, ''])));
    writeFiles(container.root, localiseValues(container.files));

    const command = cliArgs ? ['groundwork', ...cliArgs] : container.command;
    const [executable, ...containerArgs] = command.slice(command[0] === 'tini' ? 2 : 0);
    const localArgs =
      cliArgs ??
      containerArgs.map((arg) => String(container.localPorts.get(Number(arg)) ?? localiseText(arg)));
    const env = { ...localiseValues({ ...readImageEnvironment(), TMPDIR: '/tmp', ...container.env }), PATH };
    const child = new RunningProcess(
      executable === 'nats-server' ? getTestExecutable('nats-server') : process.execPath,
      executable === 'groundwork' ? [BIN, ...localArgs] : localArgs,
      { cwd: '/', env },
    );
    this.processes.set(name, child);
    return child;
  }

  /** The HTTP status of the container's readiness probe. */
  async probeReadiness(name: string): Promise<number | undefined> {
    const { readiness } = this.getContainer(name);
    return (
      readiness && (await fetch(`http://${this.getAddress(name, readiness.port)}${readiness.path}`)).status
    );
  }

  /** Starts the containers `names` concurrently, as Kubernetes does, and waits until they are ready. */
  async startAndWait(names = this.containers.map(({ name }) => name)): Promise<void> {
    await Promise.all(
      names.map((name) => {
        const child = this.start(name);
        return waitUntil(async () => {
          const status = await this.probeReadiness(name).catch(() => 0);
          if ((status ?? 200) !== 200) throw new Error(`${name} is not ready:\n${child.stderr}`);
        });
      }),
    );
  }

  async stopAll(): Promise<void> {
    await Promise.all(Array.from(this.processes.values(), (child) => child.stop('SIGKILL')));
  }

  private getContainer(name: string): AllocatedContainer {
    const container = this.containers.find((candidate) => candidate.name === name);
    if (!container) throw new Error(`No container is named "${name}"`);
    return container;
  }

  private localise({ name, root, mounts, files, ports }: AllocatedContainer, text: string): string {
    const replacements = new Map([
      [IMAGE_PACKAGE_DIRECTORY, WORKSPACE],
      ...Object.entries(this.externalMappings),
      ...this.containers.flatMap((peer) =>
        peer.addresses.map(
          (address) => [address, this.getAddress(peer.name, Number(address.split(':')[1]))] as const,
        ),
      ),
      ...ports.flatMap((port) =>
        ['0.0.0.0', '127.0.0.1'].map((host) => [`${host}:${port}`, this.getAddress(name, port)] as const),
      ),
      ['0.0.0.0', '127.0.0.1'],
      ...[...mounts, ...Object.keys(files)].map((target) => [target, path.join(root, target)] as const),
    ]);
    const alternatives = [...replacements.keys()].join('|').replaceAll('.', '\\.');
    return text.replace(
      new RegExp(`(?<![\\w.-])(${alternatives})(?![\\w.-])`, 'g'),
      (match) => replacements.get(match) ?? match,
    );
  }
}
