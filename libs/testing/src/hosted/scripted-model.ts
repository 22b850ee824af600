import type { IncomingHttpHeaders } from 'node:http';
import { json } from 'node:stream/consumers';
import { serveOnLoopback } from '../loopback-server';

type Said =
  | { readonly answer: unknown }
  | { readonly text: string; readonly stoppedBy?: 'length' | 'content_filter' }
  | { readonly tool: string; readonly input: object };

type Reply =
  | Said
  | { readonly status: number; readonly headers?: Record<string, string>; readonly message?: string }
  | 'silence';

interface ModelRequest {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Record<string, unknown>;
  /** All input text of the request: instructions, prompt and tool results. */
  readonly text: string;
  readonly tools: readonly string[];
}

type Line = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

/** Returns scripted responses in order. The request's path selects the format: Responses, Chat Completions or Anthropic's Messages. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  readonly script: Line[] = [];
  /** The token usage that each response reports. If unset, none is reported. */
  usage: { input: number; output: number } | undefined = { input: 100, output: 20 };
  url = '';
  stop = (): void => undefined;

  static async start(...script: Line[]): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    model.script.push(...script);
    const server = await serveOnLoopback((request, response) => {
      void json(request).then(
        async (body) => {
          const asked = parseRequest(request.url ?? '', request.headers, body as Record<string, unknown>);
          model.requests.push(asked);
          const line = findContractViolation(asked) ??
            model.script.shift() ?? { status: 400, message: 'The script has ended.' };
          const reply = typeof line === 'function' ? await line(asked) : line;
          if (reply === 'silence') return;
          response.setHeader('content-type', 'application/json');
          if ('status' in reply) {
            const error = { type: 'api_error', message: reply.message ?? 'Refused.' };
            response.writeHead(reply.status, reply.headers).end(JSON.stringify({ type: 'error', error }));
          } else {
            const shape = asked.path.endsWith('/messages')
              ? message
              : asked.path.endsWith('/responses')
                ? toResponse
                : completion;
            response.end(JSON.stringify(shape(reply, `id_${model.requests.length}`, model.usage, asked)));
          }
        },
        () => response.destroy(),
      );
    });
    return Object.assign(model, server);
  }

  /** The `model` section of config.yaml that points to this server. */
  get config(): { provider: 'openai'; name: string; url: string; retries: number } {
    return { provider: 'openai', name: 'scripted', url: `${this.url}/v1`, retries: 0 };
  }
}

function parseRequest(
  path: string,
  headers: IncomingHttpHeaders,
  body: Record<string, unknown>,
): ModelRequest {
  const tools = (body.tools ?? []) as { name?: string; function?: { name: string } }[];
  return {
    path,
    headers,
    body,
    text: collectStrings([body.system, body.messages, body.instructions, body.input]).join('\n'),
    tools: tools.map((tool) => tool.function?.name ?? tool.name ?? ''),
  };
}

/** The requests that OpenAI rejects with status 400. A model named `gpt-*` is a reasoning model. */
function findContractViolation({ path, body, tools }: ModelRequest): Reply | undefined {
  if (path.endsWith('/chat/completions') && String(body.model).startsWith('gpt-') && tools.length > 0)
    return {
      status: 400,
      message: 'Function tools with reasoning are not supported here. Use /v1/responses.',
    };
  const items = (Array.isArray(body.input) ? body.input : []) as {
    type?: string;
    encrypted_content?: string;
  }[];
  const needsStoredItem = items.some(
    ({ type, encrypted_content }) =>
      type === 'item_reference' || (type === 'reasoning' && !encrypted_content),
  );
  return body.store === false && needsStoredItem
    ? { status: 400, message: 'Item not found. Items are not persisted when store is false.' }
    : undefined;
}

function collectStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(collectStrings) : [];
}

const getText = (said: Exclude<Said, { tool: string }>): string =>
  'text' in said ? said.text : JSON.stringify(said.answer);

const getStopReason = (said: Said): 'stop' | 'length' | 'content_filter' =>
  ('text' in said ? said.stoppedBy : undefined) ?? 'stop';

function completion(said: Said, id: string, usage: ScriptedModel['usage']): object {
  const choice =
    'tool' in said
      ? {
          message: {
            role: 'assistant',
            content: null,
            tool_calls: [
              { id, type: 'function', function: { name: said.tool, arguments: JSON.stringify(said.input) } },
            ],
          },
          finish_reason: 'tool_calls',
        }
      : {
          message: { role: 'assistant', content: getText(said) },
          finish_reason: getStopReason(said),
        };
  return {
    id,
    object: 'chat.completion',
    created: 0,
    model: 'scripted',
    choices: [{ index: 0, ...choice }],
    usage: usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    },
  };
}

function toResponse(said: Said, id: string, usage: ScriptedModel['usage'], { body }: ModelRequest): object {
  const stopReason = getStopReason(said);
  const includesReasoning =
    Array.isArray(body.include) && body.include.includes('reasoning.encrypted_content');
  const item =
    'tool' in said
      ? {
          type: 'function_call',
          id: `fc_${id}`,
          call_id: `call_${id}`,
          name: said.tool,
          arguments: JSON.stringify(said.input),
        }
      : {
          type: 'message',
          id: `msg_${id}`,
          role: 'assistant',
          content: [{ type: 'output_text', text: getText(said), annotations: [] }],
        };
  return {
    id: `resp_${id}`,
    object: 'response',
    created_at: 0,
    model: body.model,
    status: stopReason === 'stop' ? 'completed' : 'incomplete',
    incomplete_details:
      stopReason === 'stop' ? null : { reason: stopReason === 'length' ? 'max_output_tokens' : stopReason },
    output: [
      {
        type: 'reasoning',
        id: `rs_${id}`,
        summary: [],
        ...(includesReasoning && { encrypted_content: `encrypted_${id}` }),
      },
      { ...item, status: 'completed' },
    ],
    usage: usage && {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.input + usage.output,
    },
  };
}

function message(said: Said, id: string, usage: ScriptedModel['usage']): object {
  return {
    id,
    type: 'message',
    role: 'assistant',
    model: 'scripted',
    ...('tool' in said
      ? { content: [{ type: 'tool_use', id, name: said.tool, input: said.input }], stop_reason: 'tool_use' }
      : {
          content: [{ type: 'text', text: getText(said) }],
          stop_reason: { stop: 'end_turn', length: 'max_tokens', content_filter: 'refusal' }[
            getStopReason(said)
          ],
        }),
    usage: { input_tokens: usage?.input ?? 0, output_tokens: usage?.output ?? 0 },
  };
}
