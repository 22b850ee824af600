import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import type * as z from 'zod';
import { readInvocationLog } from '../invocation-log';
import { createStubCommand } from '../stub-command';
import { createTempDirectory } from '../temp-directory';
import { encodeReply, Message, Script, ScriptedServer } from './scripted-server';

type ScriptInput = z.input<typeof Script>;

abstract class ScriptedUpstream {
  /** Every message that the server received, across restarts. */
  abstract readonly received: Message[];

  getCalls(tool: string): Message[] {
    return this.received.filter(({ method, params }) => method === 'tools/call' && params.name === tool);
  }
}

/** A scripted server that the gateway starts as a process. */
export class StdioUpstream extends ScriptedUpstream {
  /** For an `mcpServers` file. */
  readonly entry: { command: string; args: string[] };
  private readonly journal = path.join(createTempDirectory(), 'journal');

  constructor(script: ScriptInput = {}) {
    super();
    this.entry = createStubCommand(
      new URL('scripted-server.main.ts', import.meta.url),
      this.journal,
      JSON.stringify(script),
    );
  }

  get received(): Message[] {
    return readInvocationLog(this.journal).map((entry) => Message.parse(entry));
  }

  /** One entry for each start of the server. */
  get pids(): number[] {
    return this.received.flatMap(({ pid }) => (typeof pid === 'number' ? [pid] : []));
  }
}

/** A scripted server on Streamable HTTP, with sessions, in the test's own process. */
export class HttpUpstream extends ScriptedUpstream {
  readonly received: Message[] = [];
  readonly headers: IncomingHttpHeaders[] = [];
  /** Queued responses that replace the next tool calls' results. */
  readonly refusals: { status: number; headers?: Record<string, string> }[] = [];
  private readonly sessions = new Set<unknown>();
  private readonly http = createServer((request, response) => void this.serve(request, response));
  private readonly server: ScriptedServer;
  private port = 0;

  constructor(script: ScriptInput = {}) {
    super();
    this.server = new ScriptedServer(Script.parse(script), () => this.http.closeAllConnections());
  }

  get entry(): { url: string } {
    return { url: `http://127.0.0.1:${this.port}/mcp` };
  }

  /** A restart reuses the same port. */
  async start(): Promise<this> {
    await once(this.http.listen(this.port, '127.0.0.1'), 'listening');
    this.port = (this.http.address() as AddressInfo).port;
    return this;
  }

  forgetSessions(): void {
    this.sessions.clear();
  }

  async stop(): Promise<void> {
    const closed = once(this.http.close(), 'close');
    this.http.closeAllConnections();
    this.forgetSessions();
    await closed;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    this.headers.push(request.headers);
    if (request.method !== 'POST') return response.writeHead(405).end();
    const message = Message.parse(await json(request));
    const session = request.headers['mcp-session-id'];
    if (message.method === 'initialize') {
      const id = crypto.randomUUID();
      this.sessions.add(id);
      response.setHeader('mcp-session-id', id);
    } else if (!this.sessions.has(session)) return response.writeHead(session ? 404 : 400).end();

    this.received.push(message);
    const rejection = message.method === 'tools/call' ? this.refusals.shift() : undefined;
    if (rejection) return response.writeHead(rejection.status, rejection.headers).end();
    if (message.method && message.id !== undefined)
      response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    else response.writeHead(202);
    await this.server.receive(message, (reply) => response.write(`data: ${encodeReply(reply)}\n\n`));
    return response.end();
  }
}
