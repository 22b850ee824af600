import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { type Env, type ProcessOutput, RunningProcess, WORKSPACE } from './running-process';
import { getStubbedPath } from './stubbed-path';
import { createTempDirectory, type Files, writeFiles } from './temp-directory';

export const BIN = path.join(WORKSPACE, 'bin/groundwork.js');

/** The built entry point of `apps/<app>`. */
export function getAppBundle(app: string): string {
  return path.join(WORKSPACE, `dist/${app}.cjs`);
}

/** The default of 5 s would omit a healthy upstream from the first listing on a busy machine. */
const STARTUP_SECONDS = 60;

export interface RunningGateway {
  readonly url: string;
  readonly token: string;
  readonly program: RunningProcess;
}

/** The built command, with a home, a state directory and a project of its own, and none of this machine's settings. */
export class CliHarness {
  readonly userHome = createTempDirectory();
  readonly stateDirectory = path.join(this.userHome, 'state');
  readonly project: string;
  readonly env: Record<string, string>;
  private readonly started: RunningProcess[] = [];

  constructor(projectFiles: Files = {}, env: Readonly<Record<string, string>> = {}) {
    this.project = createTempDirectory(projectFiles);
    this.env = {
      PATH: getStubbedPath(),
      HOME: this.userHome,
      GROUNDWORK_HOME: this.stateDirectory,
      ...env,
    };
  }

  /** Writes `config.yaml`. A string is written verbatim; an object gets a default for `gateway.startupSeconds`. */
  configure(config: { readonly gateway?: object; readonly [section: string]: unknown } | string): this {
    mkdirSync(this.stateDirectory, { recursive: true, mode: 0o700 });
    writeFiles(this.stateDirectory, {
      'config.yaml':
        typeof config === 'string'
          ? config
          : JSON.stringify({ ...config, gateway: { startupSeconds: STARTUP_SECONDS, ...config.gateway } }),
    });
    return this;
  }

  /** Writes an MCP file with these servers, and names it, as a user would with `--mcp-config`. */
  behindGateway(mcpServers: Readonly<Record<string, object>>): this {
    writeFiles(this.userHome, { 'mcp.json': JSON.stringify({ mcpServers }) });
    this.env.GROUNDWORK_MCP_CONFIG = path.join(this.userHome, 'mcp.json');
    return existsSync(path.join(this.stateDirectory, 'config.yaml')) ? this : this.configure({});
  }

  start(args: readonly string[], env: Env = {}): RunningProcess {
    const program = new RunningProcess(process.execPath, [BIN, ...args], {
      cwd: this.project,
      env: { ...this.env, ...env },
    });
    this.started.push(program);
    return program;
  }

  run(args: readonly string[], { env, input }: { env?: Env; input?: string } = {}): Promise<ProcessOutput> {
    const program = this.start(args, env);
    program.child.stdin.end(input);
    return program.finished;
  }

  async serve(args: readonly string[] = [], env: Env = {}): Promise<RunningGateway> {
    const program = this.start(['serve', '--port', '0', ...args], env);
    const url = await program.printed(/serving MCP at (\S+)\n/);
    const token =
      env.GROUNDWORK_TOKEN ??
      this.env.GROUNDWORK_TOKEN ??
      readFileSync(path.join(this.stateDirectory, 'token'), 'utf8').trim();
    return { url, token, program };
  }

  async startService(name: string, env: Env = {}): Promise<RunningProcess> {
    const program = this.start(['service', name], env);
    await program.printed(/Answering calls/);
    return program;
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.started.map((program) => program.stop()));
  }
}
