import { EventEmitter } from 'node:events';
import { unwatchFile, watchFile } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { getUpstreamPolicy, readConfigFile, type Settings } from '@groundwork/config';
import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import { BEHIND_GATEWAY, getCatalogBlockReason, getEntryBlockReason } from './blocked-servers';
import type { ConnectionPool } from './connection-pool';
import type { UpstreamCatalog } from './provider';
import type { ServerDefinition } from './server-definition';
import type { FoundServers, ServerRole, ServerSource } from './server-source';
import { Upstream } from './upstream';
import { checkUpstreamHealth } from './upstream-health';

/** Unlike `fs.watch`, polling survives the renames and symlink swaps with which editors and Kubernetes replace a file. */
const POLL_INTERVAL_MS = 400;

interface Member {
  readonly upstream: Upstream;
  /** Set if the server must not be exposed. */
  blockReason: string | undefined;
  startup?: Promise<unknown>;
  loggedDetail?: string;
}

/** The shared upstream servers and their policies, synchronized with the MCP files and config.yaml. */
export class UpstreamSet extends EventEmitter<{ change: []; resourceUpdated: [Upstream, string] }> {
  /** The current `upstreams` section of config.yaml. */
  policies: Settings['upstreams'];
  private members: Member[] = [];
  /** Servers that are started only for a role. They are never listed. */
  private readonly roleUpstreams = new Map<ServerRole, Upstream>();
  private found: FoundServers | undefined;
  private configError: HealthCheck | undefined;
  /** The inputs of the last reconciliation. */
  private appliedConfig: unknown;
  private loading: Promise<void> | undefined;
  private watchedFiles: readonly string[] = [];
  private isServing = false;
  private isStartupPaused = false;
  private isClosed = false;

  constructor(
    private readonly pool: ConnectionPool,
    private readonly source: ServerSource,
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    super();
    this.policies = settings.upstreams;
  }

  /** The path of the file that holds the policies. */
  get configFile(): string {
    return this.settings.configFile;
  }

  /** The servers that are not blocked, in file order. */
  get all(): Upstream[] {
    return this.members.filter(({ blockReason }) => !blockReason).map(({ upstream }) => upstream);
  }

  get connected(): { upstream: Upstream; catalog: UpstreamCatalog }[] {
    return this.all.flatMap((upstream) => {
      const { connection, catalog } = upstream.supervisor;
      return connection && catalog ? [{ upstream, catalog }] : [];
    });
  }

  /** One check for each entry or file that cannot be used. */
  get problems(): HealthCheck[] {
    const blocked = this.members.flatMap(({ upstream, blockReason }): HealthCheck[] =>
      blockReason ? [{ name: upstream.server.name, status: 'ok', detail: `Left out. ${blockReason}` }] : [],
    );
    return [...(this.configError ? [this.configError] : []), ...(this.found?.problems ?? []), ...blocked];
  }

  /** The health of each server, followed by `problems`. */
  get checks(): HealthCheck[] {
    return [...this.all.map((upstream) => checkUpstreamHealth(upstream, this.configFile)), ...this.problems];
  }

  /** The checks of MCP files that are empty or unreadable. Such a file may explain any missing tool. */
  get invalidFileChecks(): HealthCheck[] {
    return this.problems.filter(({ name }) => this.found?.files.includes(name));
  }

  findByName(name: string): Upstream | undefined {
    return this.all.find(({ server }) => server.name === name);
  }

  /** A server that was started for `role` is reused until its definition changes or is no longer trusted. */
  async findByRole(role: ServerRole): Promise<Upstream | undefined> {
    const definitions = this.all.map(({ server }) => server);
    const server = this.source.resolveRole(role, definitions, this.settings);
    const previous = this.roleUpstreams.get(role);
    if (previous && isDeepStrictEqual(previous.server, server)) return previous;
    this.roleUpstreams.delete(role);
    let upstream = this.all.find((candidate) => candidate.server === server);
    if (server && !upstream) {
      const policy = getUpstreamPolicy(this.policies, server.name);
      upstream = new Upstream(this.pool.acquireLease(server, 'definition'), policy);
      this.roleUpstreams.set(role, upstream);
    }
    await previous?.close();
    return upstream;
  }

  /** For a gateway: connects to every server in the background, reconnects after failures, and watches the files. */
  serve(): void {
    this.isServing = true;
    void this.load();
  }

  /** Starts no server in the background until the returned function is called. */
  pauseStartup(): () => void {
    this.isStartupPaused = true;
    return () => {
      this.isStartupPaused = false;
      void this.startUp();
    };
  }

  /** Reads the MCP files once. It starts no server unless `serve` was called. */
  load(): Promise<void> {
    return (this.loading ??= this.reconcile());
  }

  /** Rereads the MCP files and the policies. Emits `change` only if they differ. */
  refresh(): Promise<void> {
    return (this.loading = this.load().then(async () => {
      await this.rereadPolicies();
      await this.reconcile();
    }));
  }

  /** Waits until each server has connected, failed or exceeded `gateway.startupSeconds`. A slower one is added later. */
  async startUp(): Promise<void> {
    await this.load();
    await Promise.all(this.members.map((member) => this.startMember(member)));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.loading;
    this.setWatchedFiles([]);
    await Promise.all(this.listUpstreams().map((upstream) => upstream.close()));
  }

  private readonly handleFileChange = (): void => void this.refresh();

  private listUpstreams(): Upstream[] {
    return [...this.members.map(({ upstream }) => upstream), ...this.roleUpstreams.values()];
  }

  private async rereadPolicies(): Promise<void> {
    try {
      this.policies = (await readConfigFile(this.settings.configFile, this.settings)).upstreams;
      this.configError = undefined;
    } catch (error) {
      const suggestion = error instanceof GroundworkError ? error.suggestion : undefined;
      const detail = `${Error.isError(error) ? error.message : String(error)} The earlier policy still applies.`;
      this.configError = { name: 'config.yaml', status: 'failed', detail, suggestion };
      this.logCheck(this.configError);
    }
  }

  private async reconcile(): Promise<void> {
    const found = process.env[BEHIND_GATEWAY] ? undefined : await this.source.findServers(this.settings);
    const config = [found, this.policies, this.configError, this.isServing];
    if (this.isClosed || isDeepStrictEqual(config, this.appliedConfig)) return;
    this.appliedConfig = config;
    const previousMembers = this.members;
    if (found) this.members = this.mergeMembers(found);
    for (const upstream of this.listUpstreams())
      upstream.policy = getUpstreamPolicy(this.policies, upstream.server.name);
    if (!found) return;

    const previousProblems = this.found?.problems ?? [];
    this.found = found;
    this.emit('change');
    // The old process stops first, since the new one may need its port or its lock file.
    const removedMembers = previousMembers.filter((member) => !this.members.includes(member));
    await Promise.all(removedMembers.map(({ upstream }) => upstream.close()));
    if (!this.isServing) return;
    for (const problem of found.problems)
      if (!previousProblems.some((previous) => isDeepStrictEqual(previous, problem))) this.logCheck(problem);
    this.setWatchedFiles([this.settings.configFile, ...found.files]);
    for (const member of this.members) {
      this.logMemberHealth(member);
      void this.startMember(member);
    }
  }

  private mergeMembers({ servers, problems, unreadable }: FoundServers): Member[] {
    const definedMembers = servers.map(
      (server) =>
        this.members.find(({ upstream }) => isDeepStrictEqual(upstream.server, server)) ??
        this.createMember(server),
    );
    // A syntax error in the middle of an edit must not stop the running servers.
    const foundNames = [...servers, ...problems].map(({ name }) => name);
    const retainedMembers = this.members.filter(
      ({ upstream }) => unreadable && !foundNames.includes(upstream.server.name),
    );
    return [...definedMembers, ...retainedMembers];
  }

  private createMember(server: ServerDefinition): Member {
    const policy = getUpstreamPolicy(this.policies, server.name);
    const upstream = new Upstream(this.pool.acquireLease(server, 'shared-login'), policy);
    const member: Member = { upstream, blockReason: getEntryBlockReason(server) };
    upstream.supervisor.autoReconnect = this.isServing;
    upstream.supervisor.on('change', () => this.handleMemberChange(member));
    upstream.supervisor.on('resourceUpdated', (uri) => this.emit('resourceUpdated', upstream, uri));
    return member;
  }

  private startMember(member: Member): Promise<unknown> {
    if (member.blockReason || this.isStartupPaused) return Promise.resolve();
    return (member.startup ??= Promise.race([
      member.upstream.supervisor.connect().catch(() => undefined),
      sleep(this.settings.gateway.startupSeconds * 1000, undefined, { ref: false }),
    ]));
  }

  private handleMemberChange(member: Member): void {
    const { catalog } = member.upstream.supervisor;
    member.blockReason ??= catalog && getCatalogBlockReason(catalog);
    if (member.blockReason) void member.upstream.close();
    if (this.isServing) this.logMemberHealth(member);
    this.emit('change');
  }

  /** Logs which of the server's tools are exposed and hidden, if that has changed since the last log line. */
  private logMemberHealth(member: Member): void {
    const { upstream, blockReason } = member;
    if (!blockReason && !upstream.supervisor.connection) return;
    const check =
      this.problems.find(({ name }) => blockReason && name === upstream.server.name) ??
      checkUpstreamHealth(upstream, this.configFile);
    if (check.detail !== member.loggedDetail) this.logCheck(check);
    member.loggedDetail = check.detail;
  }

  private logCheck({ name, status, detail, suggestion }: HealthCheck): void {
    this.log[status === 'ok' ? 'info' : 'warn']({ server: name, suggestion }, detail);
  }

  private setWatchedFiles(files: readonly string[]): void {
    for (const file of this.watchedFiles) if (!files.includes(file)) unwatchFile(file, this.handleFileChange);
    for (const file of new Set(files))
      if (!this.watchedFiles.includes(file))
        watchFile(file, { interval: POLL_INTERVAL_MS, persistent: false }, this.handleFileChange);
    this.watchedFiles = files;
  }
}
