import { raceWithSignal } from '@groundwork/async';
import { BearerProvider, type LoginSettings, SavedLogin } from '@groundwork/auth';
import { VERSION } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import {
  acceptsLogin,
  maskSecrets,
  type ServerDefinition,
  toUpstreamError,
  UpstreamError,
} from '@groundwork/upstreams/core';
import { Client, ProtocolError, SdkHttpError, type Transport } from '@modelcontextprotocol/client';
import { ChildTransport } from './child-transport';

/** Long enough for a first `npx` download. */
const HANDSHAKE_TIMEOUT_MS = 120_000;

export interface UpstreamTransport {
  readonly transport: Transport;
  readonly lastError: UpstreamError | undefined;
}

interface HandshakeOptions {
  readonly server: ServerDefinition;
  readonly resultBytes: number;
  readonly log: Logger;
  readonly logins?: LoginSettings;
  readonly signal: AbortSignal;
}

interface HandshakeStrategy {
  readonly era: 'legacy' | 'auto';
  readonly link: () => UpstreamTransport;
  /** Whether `error` means that the server needs another transport or era. */
  readonly shouldTryNext?: (error: unknown) => boolean;
}

/** Negotiates the transport and the protocol era. Throws an UpstreamError. */
export async function performHandshake(
  options: HandshakeOptions,
): Promise<{ client: Client; link: UpstreamTransport }> {
  const { log, signal } = options;
  const logDebug = (...logArguments: unknown[]): void => log.debug(logArguments.map(String).join(' '));
  let firstError: UpstreamError | undefined;

  for (const strategy of await listStrategies(options)) {
    signal.throwIfAborted();
    const link = strategy.link();
    const client = new Client(
      { name: 'groundwork', version: VERSION },
      {
        capabilities: { elicitation: { form: {}, url: {} } },
        versionNegotiation: { mode: strategy.era },
        logger: { debug: logDebug, warn: logDebug },
      },
    );
    const deadline = AbortSignal.any([signal, AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS)]);
    try {
      await raceWithSignal(client.connect(link.transport, { timeout: HANDSHAKE_TIMEOUT_MS }), deadline);
      return { client, link };
    } catch (error) {
      const upstreamError = link.lastError ?? detectWrongUrl(error) ?? toUpstreamError(error);
      await link.transport.close();
      // The exit status of a child that dies during the handshake is known only after it is reaped.
      firstError ??=
        upstreamError.kind === 'connection_lost' ? (link.lastError ?? upstreamError) : upstreamError;
      if (!strategy.shouldTryNext?.(error)) break;
    }
  }
  throw toUpstreamError(firstError);
}

/** The SDK's message quotes the response body, which may be empty, and omits the status. */
function detectWrongUrl(error: unknown): UpstreamError | undefined {
  if (!(error instanceof SdkHttpError) || ![404, 405].includes(error.status)) return undefined;
  return new UpstreamError(
    'unknown',
    `No MCP server answers at its URL (HTTP ${error.status}). Check the path, which often ends in /mcp or /sse.`,
  );
}

async function listStrategies({
  server,
  resultBytes,
  log,
  logins,
}: HandshakeOptions): Promise<HandshakeStrategy[]> {
  const { transport: transportConfig } = server;
  // A response over `resultBytes` is still read, so that only its call fails. A larger message closes the connection.
  const maxMessageBytes = 4 * resultBytes + 65_536;
  if (transportConfig.type === 'stdio') {
    const link = (): UpstreamTransport => {
      const transport = new ChildTransport(transportConfig, maxMessageBytes, (line) =>
        log.debug(maskSecrets(line, server)),
      );
      return {
        transport,
        get lastError() {
          return transport.lastError;
        },
      };
    };
    // The 2025 handshake goes first, because some older servers exit or hang on any other first message.
    return [
      { era: 'legacy', link, shouldTryNext: (error) => error instanceof ProtocolError },
      { era: 'auto', link },
    ];
  }
  const { HttpTransport: HttpTransport } = await import('./http-transport');
  const bearer =
    logins && acceptsLogin(transportConfig)
      ? new BearerProvider(SavedLogin.forUpstream(transportConfig.url, logins, log))
      : undefined;
  const sse: HandshakeStrategy = {
    era: 'legacy',
    link: () => new HttpTransport({ ...transportConfig, type: 'sse' }, maxMessageBytes, bearer),
  };
  if (transportConfig.type === 'sse') return [sse];
  return [
    {
      era: 'auto',
      link: () => new HttpTransport(transportConfig, maxMessageBytes, bearer),
      shouldTryNext: (error) => error instanceof SdkHttpError && error.status < 500 && error.status !== 401,
    },
    sse,
  ];
}
