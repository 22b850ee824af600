import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { SERVICES } from '@groundwork/registry';
import { getAppBundle, getTestExecutable } from '@groundwork/testing';
import { ClusterProcess } from './cluster-process';

export interface ClusterOptions {
  readonly port: string;
  readonly replicas: number;
  readonly project: string;
  readonly state: string;
}

/** NATS, the services and a gateway, on loopback. Each process has a separate state directory, as a pod does. */
export class Cluster {
  /** In start order. */
  private readonly stages: ClusterProcess[][] = [];
  private isStopping = false;

  constructor(private readonly options: ClusterOptions) {}

  /** Runs until NATS or the gateway exits. A service replica may be killed, to test failover. */
  async run(): Promise<never> {
    const { port, replicas, project, state } = this.options;
    // A client that can publish on NATS can impersonate any caller, so NATS requires a password on loopback too.
    const password = randomUUID();
    mkdirSync(state, { recursive: true, mode: 0o700 });
    const config = this.writeStateFile(
      'nats.conf',
      `authorization { user: cluster, password: "${password}" }`,
    );
    const flags = ['-c', config, '-a', '127.0.0.1', '-p', '-1', '-js', '-sd', path.join(state, 'nats')];
    const nats = new ClusterProcess(
      'nats',
      [getTestExecutable('nats-server'), ...flags],
      {},
      /client connections on (\S+)/,
    );
    await this.waitForStage([nats]);

    const NATS_URL = `nats://cluster:${password}@${await nats.ready}`;
    const startApp = (name: string, app: string, args: string[], readyPattern: RegExp): ClusterProcess => {
      const env = { ...process.env, NATS_URL, GROUNDWORK_HOME: path.join(state, name) };
      return new ClusterProcess(
        name,
        [process.execPath, getAppBundle(app), ...args, '--project', project],
        env,
        readyPattern,
      );
    };
    await this.waitForStage(
      Object.keys(SERVICES).flatMap((name) =>
        Array.from({ length: replicas }, (_, index) =>
          startApp(`${name}-${index + 1}`, name, [], /Answering calls/),
        ),
      ),
    );
    const gateway = startApp(
      'gateway',
      'gateway',
      ['--host', '127.0.0.1', '--port', port],
      /serving MCP at (\S+)/,
    );
    await this.waitForStage([gateway]);

    console.log(`The cluster is up at ${await gateway.ready}. Ctrl-C stops it.`);
    console.log(
      `For a command or a plugin: export NATS_URL=$(cat ${this.writeStateFile('nats-url', NATS_URL)})`,
    );
    await Promise.race([nats.exited, gateway.exited]);
    throw new Error('NATS or the gateway has exited. Stopping the other processes.');
  }

  /** Stops the stages in reverse order, so that the calls in flight can finish. */
  async stop(): Promise<void> {
    this.isStopping = true;
    for (let stage; (stage = this.stages.pop());) await Promise.all(stage.map((member) => member.stop()));
  }

  private async waitForStage(stage: ClusterProcess[]): Promise<void> {
    this.stages.push(stage);
    await Promise.all(stage.map(({ ready }) => ready));
    if (this.isStopping) throw new Error('The cluster was stopped during start-up.');
  }

  private writeStateFile(name: string, text: string): string {
    const file = path.join(this.options.state, name);
    writeFileSync(file, text, { mode: 0o600 });
    return file;
  }
}
