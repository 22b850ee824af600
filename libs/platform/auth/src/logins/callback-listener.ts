import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRootMessage } from '@groundwork/errors';
import { createAuthError } from './oauth-errors';

const CALLBACK_TIMEOUT_MS = 600_000;

/** A loopback HTTP server that receives the OAuth redirect from the browser. */
export class CallbackListener {
  readonly state = randomUUID();
  /** Uses the host name `localhost`, because that is the only host for which Entra ignores the port. */
  readonly redirectUri: string;

  static async start(port = 0): Promise<CallbackListener> {
    const server = createServer();
    await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
      throw createAuthError(
        `Cannot listen on port ${port} for the OAuth redirect: ${getRootMessage(error)}.`,
        'Choose another --port, or use --device.',
      );
    });
    return new CallbackListener(server);
  }

  private constructor(private readonly server: Server) {
    this.redirectUri = `http://localhost:${(server.address() as AddressInfo).port}/callback`;
  }

  /** Ignores a request with the wrong `state`, because any web page can redirect a browser to this port. */
  waitForCallback(): Promise<URLSearchParams> {
    return new Promise((resolve, reject) => {
      const timeoutError = createAuthError(
        'The sign-in timed out after ten minutes.',
        'Run the command again, with --device if the browser is on another machine.',
      );
      setTimeout(() => reject(timeoutError), CALLBACK_TIMEOUT_MS).unref();
      this.server.on('request', (request, response) => {
        const query = URL.parse(request.url ?? '', this.redirectUri)?.searchParams;
        if (query?.get('state') !== this.state) return void response.writeHead(400).end();
        response
          .writeHead(200, { 'content-type': 'text/plain; charset=utf-8' })
          .end('You can close this page. The terminal says how the sign-in went.', () => resolve(query));
      });
    });
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}
