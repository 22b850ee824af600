import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { RateLimiter } from '@groundwork/access';
import { getLocalToken } from '@groundwork/auth';
import { type Caller, createRequestContext } from '@groundwork/calls';
import type { Catalog } from '@groundwork/catalog';
import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import {
  handleProbe,
  listenOnPort,
  type Logger,
  type Probes,
  sendMetrics,
  serveProbes,
} from '@groundwork/telemetry';
import { formatErrorResponse } from '../protocol-errors';
import { announceSignInChanges } from '../sign-in-changes';
import { GatewayAddresses } from './addresses';
import { Authenticator } from './authenticator';
import { Connections, GRACE_MS } from './connections';
import type { PublicResponse } from './entra-bridge';
import { createGatewayProbes } from './gateway-probes';
import { HttpError } from './http-error';
import { McpEndpoint } from './mcp-endpoint';

const JSON_TYPE = { 'content-type': 'application/json' };
/** A token that lists 200 groups nearly fills Node's default header limit of 16 KB. */
const MAX_HEADER_BYTES = 65_536;
const ANONYMOUS_CALLER: Caller = { id: 'unknown', local: false };

export class HttpGateway {
  /** The URL of the MCP endpoint. */
  readonly url: string;
  private readonly addresses: GatewayAddresses;
  private readonly authenticator: Authenticator;
  private readonly mcp: McpEndpoint;
  private readonly connections: Connections;
  /** Limits the audit events for invalid tokens, so that an anonymous caller cannot flood the audit log. */
  private readonly authFailureLimiter = new RateLimiter(1);
  private readonly drainMs: number;
  private readonly probes: Probes;
  private isStopping = false;
  private stopProbes = (): void => undefined;

  static async start(catalog: Catalog, settings: Settings, log: Logger): Promise<HttpGateway> {
    const token = getLocalToken(settings);
    const gateway = new HttpGateway(await startHttpServer(settings.http), token, catalog, settings, log);
    try {
      gateway.stopProbes = await serveProbes(gateway.probes, settings.http, log);
      return gateway;
    } catch (error) {
      await gateway.close();
      throw error;
    }
  }

  private constructor(
    private readonly server: Server,
    token: string,
    private readonly catalog: Catalog,
    settings: Settings,
    private readonly log: Logger,
  ) {
    const { host } = settings.http;
    const { port } = server.address() as AddressInfo;
    const listenUrl = new URL(`http://${isIPv6(host) ? `[${host}]` : host}:${port}/mcp`);
    this.url = listenUrl.href;
    this.addresses = new GatewayAddresses(listenUrl, settings);
    this.authenticator = new Authenticator(
      token,
      this.addresses,
      settings,
      log,
      announceSignInChanges(catalog),
    );
    this.mcp = new McpEndpoint(catalog, settings, log);
    this.probes = createGatewayProbes(catalog, () => !this.isStopping);
    this.drainMs = settings.limits.repositorySeconds * 1000;
    this.connections = new Connections(server);
    server.on('request', (request, response) => {
      this.routeRequest(request, response).catch((error: unknown) =>
        this.sendError(error, request, response),
      );
    });
  }

  /** Waits for in-flight calls to finish, for at most `limits.repositorySeconds`. */
  async close(): Promise<void> {
    const { dispatcher } = this.mcp;
    const deadline = AbortSignal.timeout(this.drainMs);
    const waitForElicitations = async (): Promise<void> => {
      while (dispatcher.pendingElicitationCount > 0 && !deadline.aborted) await sleep(GRACE_MS);
    };
    this.isStopping = true;
    if (dispatcher.pendingElicitationCount > 0)
      this.log.info('Stopping once the open questions are answered. A second signal stops at once');
    // An elicitation response is a separate request. Once the port is closed, only another replica can relay it.
    await waitForElicitations();
    dispatcher.isUnreachable = !dispatcher.resumeOnReplica;
    await this.connections.drain(() => void this.mcp.endStreams(), deadline);
    await waitForElicitations();
    await this.mcp.close();
    this.stopProbes();
  }

  private async routeRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ''] = (request.url ?? '').split('?', 1);
    if (handleProbe(path, this.probes, response)) return;

    this.addresses.checkHeaders(request.headers);
    if (path === '/mcp' || path === '/mcp/') {
      const authResult = this.authenticator.authenticate(request);
      if (!(authResult instanceof Promise)) return this.mcp.serve(request, response, authResult);
      const authentication = await authResult;
      // If the client disconnected during authentication, `close` has already fired and no cleanup would run.
      return request.socket.destroyed ? undefined : this.mcp.serve(request, response, authentication);
    }
    if (path === '/metrics') {
      this.authenticator.requireStaticToken(request.headers);
      return sendMetrics(this.probes, response);
    }
    const publicResponse = await this.authenticator.jwtAuth?.resource.handleRequest(path, request);
    if (publicResponse) return sendPublicResponse(response, publicResponse);
    throw new HttpError(404, {
      code: 'VALIDATION_ERROR',
      message: 'The gateway has no endpoint at the requested path.',
      suggestion: 'The MCP endpoint is /mcp.',
    });
  }

  private sendError(error: unknown, { headers }: IncomingMessage, response: ServerResponse): void {
    if (error instanceof GroundworkError && !response.headersSent) {
      const rejection = HttpError.fromError(error);
      const hasBadCredential = headers.authorization !== undefined && 'www-authenticate' in rejection.headers;
      if (hasBadCredential && !this.authFailureLimiter.take(ANONYMOUS_CALLER.id))
        this.catalog.pipeline.recordRejection(
          'sign_in',
          createRequestContext(ANONYMOUS_CALLER, 'mcp'),
          error,
        );
      response
        .writeHead(rejection.status, { ...JSON_TYPE, ...rejection.headers })
        .end(formatErrorResponse(error));
      return;
    }
    if (!response.destroyed) this.log.error({ err: error }, 'An HTTP request failed unexpectedly');
    response.destroy();
  }
}

function sendPublicResponse(response: ServerResponse, { status, body, location }: PublicResponse): void {
  const headers = { 'cache-control': 'no-store', ...(location === undefined ? JSON_TYPE : { location }) };
  response.writeHead(status, headers).end(body && JSON.stringify(body));
}

function startHttpServer({ host, port }: Settings['http']): Promise<Server> {
  // The timeout exceeds a load balancer's usual 60 s, so that it never reuses a connection that is closing.
  const server = createServer({ keepAliveTimeout: 65_000, maxHeaderSize: MAX_HEADER_BYTES });
  return listenOnPort(server, host, port, '--port');
}
