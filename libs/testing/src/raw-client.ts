import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import type { Readable } from 'node:stream';
import { splitLines } from '@groundwork/text';
import type { RunningGateway } from './cli-harness';
import type { RunningProcess } from './running-process';
import { parseRaw, type RawMessage } from './upstreams/raw-server';

type Params = NonNullable<RawMessage['params']>;

const CAPABILITIES = { elicitation: { form: {} } };
const CLIENT_INFO = { name: 'raw', version: '1.0.0' };

/** An MCP client that shows the bytes of each message, and that can stop reading. */
export class RawClient {
  /** Gets each request and notification of the gateway. */
  onMessage: (json: string) => void = () => undefined;
  private readonly resolvers = new Map<string, (json: string) => void>();
  private readonly streams = new Set<Readable>();
  private sessionId: string | undefined;
  private requestCount = 0;
  private isPaused = false;

  /** `target` is a gateway on HTTP, or the process of one on stdio. */
  constructor(
    private readonly target: RunningGateway | RunningProcess,
    readonly era: 'legacy' | 'modern',
  ) {
    if ('url' in target) return;
    target.child.stdout.removeAllListeners('data');
    this.readStream(target.child.stdout);
  }

  async connect(): Promise<this> {
    if (this.era === 'legacy') {
      const params = { protocolVersion: '2025-11-25', capabilities: CAPABILITIES, clientInfo: CLIENT_INFO };
      await this.request('initialize', params);
      await this.send({ method: 'notifications/initialized' });
    }
    await this.request('tools/list');
    return this;
  }

  /** Resolves with the response that has the same text as its id. */
  request(method: string, params: Params = {}, id: unknown = ++this.requestCount): Promise<string> {
    const envelope = this.era === 'modern' && {
      _meta: {
        ...params._meta,
        'io.modelcontextprotocol/protocolVersion': '2026-07-28',
        'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
        'io.modelcontextprotocol/clientCapabilities': CAPABILITIES,
      },
    };
    return new Promise((resolve, reject) => {
      this.resolvers.set(JSON.stringify(id), resolve);
      this.send({ id, method, params: { ...params, ...envelope } }).catch(reject);
    });
  }

  async send(message: RawMessage): Promise<void> {
    const json = JSON.stringify({ jsonrpc: '2.0', ...message });
    if (!('url' in this.target)) return void this.target.child.stdin.write(`${json}\n`);
    const name = message.params?.name ?? (message.params?.uri as string | undefined);
    const headers = {
      authorization: `Bearer ${this.target.token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(this.sessionId && { 'mcp-session-id': this.sessionId }),
      ...(this.era === 'modern' && {
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': message.method,
        ...(name && { 'mcp-name': name }),
      }),
    };
    const outgoing = request(this.target.url, { method: 'POST', headers }).end(json);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    this.sessionId ??= response.headers['mcp-session-id']?.toString();
    this.readStream(response);
    await once(response, 'end');
  }

  pause(): void {
    this.isPaused = true;
    for (const stream of this.streams) stream.pause();
  }

  resume(): void {
    this.isPaused = false;
    for (const stream of this.streams) stream.resume();
  }

  private readStream(stream: Readable): void {
    const onChunk = splitLines({ maxBytes: Infinity, onLine: (line) => this.receive(String(line)) });
    this.streams.add(stream);
    stream.on('data', (chunk: Buffer | string) => onChunk(Buffer.from(chunk)));
    stream.on('end', () => onChunk(Buffer.from('\n'))).on('close', () => this.streams.delete(stream));
    if (this.isPaused) stream.pause();
  }

  private receive(line: string): void {
    const json = line.replace(/^data: /, '').trim();
    if (!json.startsWith('{')) return;
    const { id, method } = parseRaw(json);
    if (method === undefined) this.resolvers.get(JSON.stringify(id))?.(json);
    else this.onMessage(json);
  }
}
