import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { GroundworkError } from '@groundwork/contracts';

/**
 * Pipes each client socket on a loopback port to a tunnel socket that runners/preview-bridge.mjs opens from
 * the sandbox.
 */
export class PreviewProxy {
  /** Settles when the server in the sandbox is listening. */
  readonly ready: Promise<unknown>;
  private readonly clientSockets: Socket[] = [];
  private readonly tunnelSockets: Socket[] = [];
  private readonly openSockets = new Set<Socket>();
  private readonly clientServer = this.createQueueingServer(this.clientSockets);
  private readonly tunnelServer = this.createQueueingServer(this.tunnelSockets);

  constructor(socket: string) {
    this.ready = once(this.tunnelServer.listen(socket), 'connection');
  }

  async listen(port: number): Promise<number> {
    try {
      return await listenOnLoopback(this.clientServer, port);
    } catch (cause) {
      const message = `Port ${port} cannot be used: ${String(cause)}`;
      throw new GroundworkError({
        code: 'VALIDATION_ERROR',
        message,
        suggestion: 'Choose another port with --port.',
      });
    }
  }

  close(): void {
    for (const server of [this.clientServer, this.tunnelServer]) server.close();
    for (const socket of this.openSockets) socket.destroy();
  }

  private createQueueingServer(queue: Socket[]): Server {
    return createServer({ allowHalfOpen: true }, (socket) => {
      this.openSockets.add(socket);
      socket.on('error', () => socket.destroy()).on('close', () => this.openSockets.delete(socket));
      queue.push(socket);
      this.pairSockets();
    });
  }

  private pairSockets(): void {
    const [[clientSocket], [tunnelSocket]] = [this.clientSockets, this.tunnelSockets];
    if (!clientSocket || !tunnelSocket) return;
    this.clientSockets.shift();
    this.tunnelSockets.shift();
    tunnelSocket.write('!');
    pipeline(clientSocket, tunnelSocket, () => undefined);
    pipeline(tunnelSocket, clientSocket, () => undefined);
  }
}

/** Returns a port for the sandboxed server, which on macOS shares the host's network. */
export async function findFreePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server, 0);
  await once(server.close(), 'close');
  return port;
}

async function listenOnLoopback(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = server.address();
  return typeof address === 'object' && address ? address.port : port;
}
