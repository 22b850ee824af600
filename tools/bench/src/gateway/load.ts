import { Pool } from 'undici';
import { readCpuMicroseconds } from '../process-usage';
import { getPercentile, measureMilliseconds } from '../timing';

export type Era = '2025-11-25' | '2026-07-28';

export interface Endpoint {
  readonly url: string;
  readonly token?: string;
  readonly pid: number | undefined;
}

export interface Request {
  readonly method: 'tools/call' | 'tools/list';
  readonly params: { readonly name?: string; readonly arguments?: object };
  /** A text that the reply must hold. */
  readonly expected: string;
}

export interface Figures {
  readonly cpuPerCall: number;
  readonly callsPerSecond: number;
  readonly p50: number;
  readonly p99: number;
}

const CLIENT = { name: 'bench', version: '1.0.0' };
const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': CLIENT,
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** MCP requests on kept-alive connections. The SDK's client uses more CPU than a gateway, and would mask the difference. */
export class Load {
  private readonly pool: Pool;
  private readonly sessions: (string | undefined)[] = [];
  private sent = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly era: Era,
    private readonly connections: number,
  ) {
    this.pool = new Pool(new URL(endpoint.url).origin, { connections });
  }

  /** The connections are shared out among this many clients. */
  async open(clients = 1): Promise<this> {
    while (this.era === '2025-11-25' && this.sessions.length < clients) {
      const params = { protocolVersion: this.era, capabilities: {}, clientInfo: CLIENT };
      const { session } = await this.post({ id: 0, method: 'initialize', params }, {});
      await this.post({ method: 'notifications/initialized' }, { 'mcp-session-id': session });
      this.sessions.push(session);
    }
    return this;
  }

  /** Throws on any reply that is not the right one for its request. */
  async run(calls: number, requestFor: (id: number) => Request): Promise<Figures> {
    const times: number[] = [];
    const last = this.sent + calls;
    const keepCalling = async (_: unknown, connection: number): Promise<void> => {
      const session = this.sessions[connection % this.sessions.length];
      while (this.sent < last) {
        const id = ++this.sent;
        times.push(await measureMilliseconds(() => this.call(id, requestFor(id), session)));
      }
    };
    const cpuBefore = readCpuMicroseconds(this.endpoint.pid);
    const elapsed = await measureMilliseconds(() =>
      Promise.all(Array.from({ length: this.connections }, keepCalling)),
    );
    return {
      cpuPerCall: (readCpuMicroseconds(this.endpoint.pid) - cpuBefore) / calls,
      callsPerSecond: (calls / elapsed) * 1000,
      p50: getPercentile(times, 0.5),
      p99: getPercentile(times, 0.99),
    };
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async call(id: number, { method, params, expected }: Request, session?: string): Promise<void> {
    const { text } = await (this.era === '2026-07-28'
      ? this.post(
          { id, method, params: { ...params, _meta: MODERN_META } },
          { 'mcp-method': method, 'mcp-name': params.name },
        )
      : this.post({ id, method, params }, { 'mcp-session-id': session }));
    if (!text.includes(expected) || !(text.includes(`"id":${id},`) || text.includes(`"id":${id}}`)))
      throw new Error(`The reply to request ${id} is wrong: ${text.slice(0, 500)}`);
  }

  private async post(
    message: object,
    more: Record<string, string | undefined>,
  ): Promise<{ text: string; session: string | undefined }> {
    const { body, headers } = await this.pool.request({
      method: 'POST',
      path: '/mcp',
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        'mcp-protocol-version': this.era,
        authorization: this.endpoint.token && `Bearer ${this.endpoint.token}`,
        ...more,
      },
    });
    return { text: await body.text(), session: headers['mcp-session-id']?.toString() };
  }
}
