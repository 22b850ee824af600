import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { Server as NetServer, type Socket } from 'node:net';

/** How long an idle connection stays open during shutdown, in case a request is already in transit. */
export const GRACE_MS = 250;

/** Tracks a server's connections, so that it can shut down without dropping a request. */
export class Connections {
  /** Maps each socket to its latest response. */
  private readonly sockets = new Map<Socket, ServerResponse | undefined>();
  /** The `bytesRead` of each socket that the last sweep found idle. */
  private readonly bytesReadWhenIdle = new WeakMap<Socket, number>();

  constructor(private readonly server: Server) {
    server.on('connection', (socket) => {
      this.sockets.set(socket, undefined);
      socket.once('close', () => this.sockets.delete(socket));
    });
    server.on('request', (request, response) => {
      this.sockets.set(request.socket, response);
      if (!server.listening) disableKeepAlive(response);
    });
  }

  /**
   * Stops accepting connections and waits for the open ones to close. `endStreams` is called at each sweep, because a
   * client may open another stream.
   */
  async drain(endStreams: () => void, deadline: AbortSignal): Promise<void> {
    // `http.Server#close` also destroys idle connections immediately, which would drop a busy client's next request.
    const closed = once(NetServer.prototype.close.call(this.server), 'close');
    this.sockets.forEach(disableKeepAlive);
    const sweep = (): void => {
      endStreams();
      if (deadline.aborted) this.server.closeAllConnections();
      else this.closeIdleSockets();
    };
    sweep();
    const sweepTimer = setInterval(sweep, GRACE_MS);
    await closed;
    clearInterval(sweepTimer);
  }

  /**
   * Node's `closeIdleConnections` would close a socket whose stream has just ended, and skip one that was never used.
   */
  private closeIdleSockets(): void {
    for (const [socket, response] of this.sockets) {
      if (response && !response.writableFinished) continue;
      if (this.bytesReadWhenIdle.get(socket) === socket.bytesRead) socket.destroy();
      else this.bytesReadWhenIdle.set(socket, socket.bytesRead);
    }
  }
}

/** Sets `Connection: close`, so that the client sends its next request on a new connection. */
function disableKeepAlive(response: ServerResponse | undefined): void {
  if (response?.headersSent === false) response.setHeader('connection', 'close');
}
