import { hash } from 'node:crypto';

type Fields = Record<string, unknown>;

export interface RawMessage {
  readonly id?: unknown;
  readonly method?: string;
  readonly params?: Fields & { name?: string; arguments?: Fields; _meta?: Fields };
  readonly result?: Fields;
}

/** Resolves when the transport can take more. */
export type Send = (json: string) => unknown;

/** Parses with every number as its raw text, by other means than the product's. */
export function parseRaw(json: string): RawMessage {
  return JSON.parse(json, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' ? JSON.rawJSON(context?.source ?? '') : value,
  ) as RawMessage;
}

const ID_SCHEMA =
  '{"type":"integer","minimum":-0,"maximum":18446744073709551615,"default":8123456789012345679,"enum":[8123456789012345679,1.0]}';
const QUESTION =
  '{"message":"Which id?","requestedSchema":{"type":"object","properties":{"id":{"type":"number","minimum":1.0,"maximum":1e400,"default":8123456789012345679}}}}';
const TOOLS = ['echo', 'fail', 'scalar', 'ask', 'large', 'flood', 'digest', 'count'].map((name) => ({
  name,
  annotations: { readOnlyHint: true },
  inputSchema: { type: 'object', properties: { id: parseRaw(ID_SCHEMA) } },
  ...(name === 'echo' && { outputSchema: { type: 'object', properties: { id: parseRaw(ID_SCHEMA) } } }),
}));
const CAPABILITIES = { tools: {}, resources: {} };
const MODERN_VERSION = '2026-07-28';

/** An MCP server that keeps the text of every number, as one in a language with big numbers does. */
export class RawServer {
  private readonly answerResolvers = new Map<unknown, (answer: unknown) => void>();
  private largeResultCount = 0;

  constructor(private readonly isModern: boolean) {}

  async receive(json: string, send: Send): Promise<void> {
    const { id, method, params = {}, result } = parseRaw(json);
    if (method === undefined) return this.answerResolvers.get(id)?.(result);
    if (id === undefined) return;
    const sendMessage = (message: object): unknown => send(JSON.stringify({ jsonrpc: '2.0', ...message }));
    const output = await this.handleRequest(method, params, sendMessage);
    const modernFields = this.isModern && { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
    await sendMessage('error' in output ? { id, ...output } : { id, result: { ...modernFields, ...output } });
  }

  private handleRequest(
    method: string,
    params: NonNullable<RawMessage['params']>,
    send: (message: object) => unknown,
  ): Fields | Promise<Fields> {
    if (method === 'initialize' && !this.isModern) {
      const serverInfo = { name: 'raw', version: '1.0.0' };
      return { protocolVersion: '2025-11-25', capabilities: CAPABILITIES, serverInfo };
    }
    if (method === 'server/discover' && this.isModern)
      return { supportedVersions: [MODERN_VERSION], capabilities: CAPABILITIES };
    if (method === 'tools/list') return { tools: TOOLS };
    if (method === 'tools/call') return this.callTool(params, send);
    if (method === 'resources/list')
      return { resources: [parseRaw('{"name":"large","uri":"raw://large","size":9007199254740993}')] };
    if (method === 'resources/read') return { contents: [{ uri: params.uri, text: this.createLargeText() }] };
    return { error: { code: -32601, message: 'Method not found' } };
  }

  private async callTool(
    { name, arguments: input = {}, _meta = {}, inputResponses }: NonNullable<RawMessage['params']>,
    send: (message: object) => unknown,
  ): Promise<Fields> {
    const { progressToken } = _meta;
    const report = (progress: object): unknown =>
      progressToken !== undefined &&
      send({ method: 'notifications/progress', params: { progressToken, ...progress } });
    const toText = (text: string): Fields => ({ content: [{ type: 'text', text }] });
    switch (name) {
      case 'fail':
        return { error: { code: -32050, message: 'Failed', data: input } };
      case 'scalar':
        return { content: [], structuredContent: input.value };
      case 'large':
        return toText(this.createLargeText());
      case 'count':
        return toText(String(this.largeResultCount));
      case 'digest':
        return toText(hash('sha256', String(input.text)));
      case 'flood': {
        const total = Number(JSON.stringify(input.count));
        for (let progress = 1; progress <= total; progress++)
          await report({ progress, total, message: 'x'.repeat(20_000) });
        this.largeResultCount++;
        return toText('done');
      }
      case 'ask': {
        const request = { method: 'elicitation/create', params: parseRaw(QUESTION) };
        if (this.isModern && !inputResponses)
          return { resultType: 'input_required', inputRequests: { id: request } };
        const answer = (inputResponses as Fields | undefined)?.id ?? (await this.elicit(request, send));
        return { content: [], structuredContent: answer };
      }
      default:
        await report({ progress: input.number, total: input.number });
        return {
          content: [{ type: 'text', text: JSON.stringify(input), annotations: parseRaw('{"priority":1.0}') }],
          structuredContent: input,
          _meta: { 'test/echo': _meta['test/echo'] },
        };
    }
  }

  private elicit(request: object, send: (message: object) => unknown): Promise<unknown> {
    const id = crypto.randomUUID();
    return new Promise((resolve) => {
      this.answerResolvers.set(id, resolve);
      send({ id, ...request });
    });
  }

  private createLargeText(): string {
    this.largeResultCount++;
    return 'x'.repeat(5_000_000);
  }
}
