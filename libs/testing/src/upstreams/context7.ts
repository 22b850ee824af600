import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveOnLoopback } from '../loopback-server';

const require = createRequire(import.meta.url);

/** A search result as Context7's API gives it, with the text that `query-docs` then returns. */
interface Library {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  readonly totalSnippets?: number;
  readonly trustScore?: number;
  readonly benchmarkScore?: number;
  readonly versions?: readonly string[];
  readonly docs: string;
}

interface BackendRequest {
  readonly path: string;
  readonly query: Record<string, string>;
  readonly authorization: string | undefined;
}

/** The real `@upstash/context7-mcp`, in front of a loopback fake for its hosted backend. */
export class Context7 {
  /** The searches and queries that reached the backend. */
  readonly requests: BackendRequest[] = [];
  /** Queued responses for the backend's next requests. */
  readonly refusals: { status: number; body?: string }[] = [];
  /** Recorded for each request to the URL that `serveOnHttp` returned. */
  readonly headers: IncomingHttpHeaders[] = [];
  private readonly running: { stop(): unknown }[] = [];
  private backendUrl = '';

  private constructor(private readonly libraries: readonly Library[]) {}

  static async start(libraries: readonly Library[] = []): Promise<Context7> {
    const context7 = new Context7(libraries);
    const backend = await serveOnLoopback((request, response) => context7.answer(request, response));
    context7.backendUrl = backend.url;
    context7.running.push(backend);
    return context7;
  }

  /** For an `mcpServers` file. */
  get entry(): { command: string; args: string[]; env: Record<string, string> } {
    return {
      command: process.execPath,
      args: [require.resolve('@upstash/context7-mcp/dist/index.js')],
      // It sends even loopback requests through a proxy, and this blank one hides any other from it.
      env: { CONTEXT7_API_URL: `${this.backendUrl}/api`, OTEL_SDK_DISABLED: 'true', HTTPS_PROXY: '' },
    };
  }

  /** Gives a value for MCP_CONTEXT7_URL. The server's own HTTP mode binds every interface, so this relays to its stdio. */
  async serveOnHttp(): Promise<string> {
    const client = new Client({ name: 'relay', version: '1.0.0' });
    this.running.push({ stop: () => client.close() });
    await client.connect(new StdioClientTransport({ ...this.entry, stderr: 'ignore' }));
    const handler = toNodeHandler(createMcpHandler(() => createRelay(client)));
    const relay = await serveOnLoopback((request, response) => {
      this.headers.push(request.headers);
      void handler(request, response);
    });
    this.running.push(relay);
    return `${relay.url}/mcp`;
  }

  async stop(): Promise<void> {
    await Promise.all(this.running.splice(0).map((server) => Promise.resolve(server.stop())));
  }

  private answer({ url = '', headers }: IncomingMessage, response: ServerResponse): unknown {
    const { pathname, searchParams } = new URL(url, this.backendUrl);
    if (pathname === '/api/v2/mcp/experimental-tools') return response.end('{"tools":[]}');
    const query = Object.fromEntries(searchParams);
    this.requests.push({ path: pathname, query, authorization: headers.authorization });
    const rejection = this.refusals.shift();
    if (rejection) return response.writeHead(rejection.status).end(rejection.body);

    if (pathname === '/api/v2/libs/search') {
      const requested = query.libraryName?.toLowerCase() ?? '';
      const results = this.libraries
        .filter(({ id, title }) => `${id} ${title}`.toLowerCase().includes(requested))
        .map((library) => ({ ...library, docs: undefined }));
      return response.end(JSON.stringify({ results }));
    }
    const library = this.libraries.find(({ id }) => `${query.libraryId ?? ''}/`.startsWith(`${id}/`));
    return pathname === '/api/v2/context' && library
      ? response.end(library.docs)
      : response.writeHead(404).end();
  }
}

function createRelay(client: Client): McpServer {
  const relay = new McpServer({ name: 'Context7', version: '1.0.0' });
  relay.server.registerCapabilities({ tools: {} });
  relay.server.setRequestHandler('tools/list', () => client.listTools());
  relay.server.setRequestHandler('tools/call', ({ params }) =>
    client.callTool({ name: params.name, arguments: params.arguments }),
  );
  return relay;
}
