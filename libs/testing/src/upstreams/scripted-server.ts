import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { waitForLatch } from './latch';

export const Script = z.object({
  name: z.string().default('scripted'),
  instructions: z.string().optional(),
  /** Listed besides the built-in ones. Calling one echoes its own name. */
  tools: z.array(z.record(z.string(), z.unknown())).default([]),
  /** Each is read as the server's name. */
  resources: z.array(z.string()).default([]),
  paging: z.enum(['none', 'one by one', 'stuck']).default('none'),
  /** Printed to stdout before anything else. */
  banner: z.string().optional(),
  exitAtOnce: z.boolean().default(false),
  /** The file of a Latch for each method that must wait for one. */
  gates: z.record(z.string(), z.string()).default({}),
  /** Replaces the answer to `resources/list`. */
  resourceList: z.looseObject({}).optional(),
  /** Whether it outlives its stdin and SIGTERM. */
  stubborn: z.boolean().default(false),
});

export const Message = z.looseObject({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z
    .looseObject({
      name: z.string().optional(),
      uri: z.string().optional(),
      cursor: z.string().optional(),
      arguments: z
        .looseObject({
          ms: z.number().optional(),
          /** The file of a Latch that `wait` and `ask` must pass. */
          gate: z.string().optional(),
          bytes: z.number().optional(),
          result: z.looseObject({}).optional(),
          error: z.looseObject({}).optional(),
        })
        .default({}),
      _meta: z.looseObject({ progressToken: z.unknown().optional() }).optional(),
    })
    .prefault({}),
  result: z.unknown().optional(),
});
export type Message = z.infer<typeof Message>;

type Send = (message: object) => void;

const READS = ['echo', 'wait', 'ask', 'refuse', 'reply_with', 'big', 'environment', 'grow', 'touch', 'crash'];
const tool = (name: string, annotations?: object): Record<string, unknown> => ({
  name,
  inputSchema: { type: 'object' },
  annotations,
});
const text = (value: unknown): object => ({
  result: { content: [{ type: 'text', text: JSON.stringify(value) }] },
});

/** The text "<nest 5>" becomes arrays nested that deep, which may be deeper than JSON.stringify goes. */
export function encodeReply(reply: object): string {
  return JSON.stringify(reply).replace(
    /"<nest (\d+)>"/g,
    (_whole, depth: string) => '['.repeat(Number(depth)) + ']'.repeat(Number(depth)),
  );
}

/** A 2025-era MCP server with no SDK under it, so that a test can have it break the rules. */
export class ScriptedServer {
  private readonly tools: Record<string, unknown>[];
  private readonly questions = new Map<unknown, (answer: unknown) => void>();
  private readonly subscribed = new Set<unknown>();

  constructor(
    private readonly script: z.infer<typeof Script>,
    private readonly crash: () => void,
  ) {
    this.tools = [
      ...READS.map((name) => tool(name, { readOnlyHint: true })),
      tool('write', { readOnlyHint: false }),
      tool('write_and_crash', { readOnlyHint: false }),
      tool('unannotated'),
      ...script.tools,
    ];
  }

  async receive(message: Message, emit: Send): Promise<void> {
    const send: Send = (part) => emit({ jsonrpc: '2.0', ...part });
    if (message.method === undefined) this.questions.get(message.id)?.(message.result);
    else if (message.id !== undefined) send({ id: message.id, ...(await this.answer(message, send)) });
  }

  private async answer(message: Message, send: Send): Promise<object> {
    const { name, instructions, resources, gates, resourceList } = this.script;
    const { uri, cursor } = message.params;
    await waitForLatch(gates[message.method ?? '']);
    switch (message.method) {
      case 'initialize': {
        const capabilities = { tools: { listChanged: true }, resources: { subscribe: true } };
        return {
          result: {
            protocolVersion: '2025-06-18',
            capabilities,
            serverInfo: { name, version: '1' },
            instructions,
          },
        };
      }
      case 'tools/list':
        return { result: this.page(Number(cursor ?? 0)) };
      case 'tools/call':
        return this.call(message, send);
      case 'resources/list':
        return {
          result: resourceList ?? { resources: resources.map((each) => ({ uri: each, name: each })) },
        };
      case 'resources/read':
        return { result: { contents: [{ uri, text: name }] } };
      case 'resources/subscribe':
        this.subscribed.add(uri);
        return { result: {} };
      case 'resources/unsubscribe':
        this.subscribed.delete(uri);
        return { result: {} };
      case 'ping':
        return { result: {} };
      default:
        return { error: { code: -32601, message: 'Method not found' } };
    }
  }

  private page(start: number): object {
    const { tools, script } = this;
    if (script.paging !== 'one by one')
      return { tools, nextCursor: script.paging === 'stuck' ? '0' : undefined };
    return {
      tools: tools.slice(start, start + 1),
      nextCursor: start + 1 < tools.length ? String(start + 1) : undefined,
    };
  }

  private async call(
    { id, params: { name, arguments: input, _meta } }: Message,
    send: Send,
  ): Promise<object> {
    const report = (progress: number): void => {
      const progressToken = _meta?.progressToken;
      if (progressToken !== undefined)
        send({
          method: 'notifications/progress',
          params: { progressToken, progress, message: JSON.stringify(input) },
        });
    };
    switch (name) {
      case 'echo':
        return text(input);
      case 'wait':
        report(1);
        await sleep(input.ms, undefined, { ref: false });
        await waitForLatch(input.gate);
        report(2);
        return text(input);
      case 'ask': {
        report(1);
        await waitForLatch(input.gate);
        const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
        send({
          id: `ask-${id ?? ''}`,
          method: 'elicitation/create',
          params: { message: 'Who is there?', requestedSchema },
        });
        return text(await new Promise((resolve) => this.questions.set(`ask-${id ?? ''}`, resolve)));
      }
      case 'refuse':
        return {
          error: {
            code: -31999,
            message: 'Not today'.padStart(input.bytes ?? 0),
            data: { until: 'tomorrow' },
            ...input.error,
          },
        };
      case 'big':
        return text('x'.repeat(input.bytes ?? 0));
      case 'environment':
        return text(process.env);
      case 'grow':
        this.tools.push(tool('grown', { readOnlyHint: true }));
        send({ method: 'notifications/tools/list_changed' });
        return text('grown');
      case 'touch':
        for (const uri of this.subscribed)
          send({ method: 'notifications/resources/updated', params: { uri } });
        return text([...this.subscribed]);
      case 'crash':
      case 'write_and_crash':
        this.crash();
        return new Promise(() => undefined);
      default:
        return input.result ? { result: input.result } : text(name);
    }
  }
}
