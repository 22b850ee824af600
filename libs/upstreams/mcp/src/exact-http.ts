import { isJsonObject, needsExactParse, tryParseExactJson, tryParseJson } from '@groundwork/json';
import type { Transport } from '@modelcontextprotocol/client';
import { createParser } from 'eventsource-parser';
import { restoreMessage, roundMessage } from './sdk-numbers';

// The SDK's HTTP transports call JSON.parse themselves. So a message with an exact number reaches them as a wrapper
// message that holds the original text, which is parsed again once they deliver it.
const TEXT_KEY = 'groundwork/message-text';

/** Makes an HTTP transport of the SDK keep exact numbers. Its `fetch` must return `wrapExactMessages(response)`. */
export function keepExactNumbers(transport: Transport): Transport {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => send(restoreMessage(message), options);
  let receive: Transport['onmessage'];
  return Object.defineProperty(transport, 'onmessage', {
    get: () => receive,
    set(handler: Transport['onmessage']) {
      receive = handler && ((message, extra) => handler(unwrapMessage(message), extra));
    },
  });
}

/** `onChunk` gets each chunk of an event stream, and ends the stream by throwing. */
export function wrapExactMessages(response: Response, onChunk?: (chunk: Uint8Array) => void): Response {
  if (response.body && isEventStream(response))
    return new Response(response.body.pipeThrough(createEventRewriter(onChunk)), response);
  // A new Response would cost a second stream for each call.
  const readText = response.text.bind(response);
  const text = async (): Promise<string> => wrapText(await readText());
  return Object.assign(response, { text, json: async (): Promise<unknown> => JSON.parse(await text()) });
}

export function isEventStream({ ok, headers }: Response): boolean {
  return ok && /^text\/event-stream/i.test(headers.get('content-type') ?? '');
}

function createEventRewriter(onChunk?: (chunk: Uint8Array) => void): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  let output = '';
  const parser = createParser({
    onRetry: (delayMs) => (output += `retry: ${delayMs}\n`),
    onEvent({ event, id, data }) {
      if (event !== undefined) output += `event: ${event}\n`;
      if (id !== undefined) output += `id: ${id}\n`;
      output += `data: ${wrapText(data).replaceAll('\n', '\ndata: ')}\n\n`;
    },
  });
  return new TransformStream({
    transform(chunk, controller) {
      onChunk?.(chunk);
      parser.feed(decoder.decode(chunk, { stream: true }));
      if (output) controller.enqueue(Buffer.from(output));
      output = '';
    },
  });
}

function wrapText(text: string): string {
  const message = needsExactParse(text) ? tryParseJson(text) : undefined;
  if (message === undefined) return text;
  const wrap = (member: unknown, memberText: string): unknown => {
    if (!isJsonObject(member)) return member;
    const body = { [TEXT_KEY]: memberText };
    if (isJsonObject(member.error)) return { ...member, error: { ...member.error, data: body } };
    return { ...member, ['result' in member ? 'result' : 'params']: body };
  };
  if (!Array.isArray(message)) return JSON.stringify(wrap(message, text));
  const batch = tryParseExactJson(text) as unknown[];
  return JSON.stringify(message.map((member, index) => wrap(member, JSON.stringify(batch[index]))));
}

function unwrapMessage<Message extends object>(message: Message): Message {
  const { id, params, result, error } = message as Record<string, unknown>;
  const body = result ?? params ?? (isJsonObject(error) && error.data);
  const text = isJsonObject(body) && body[TEXT_KEY];
  const original = typeof text === 'string' && tryParseExactJson(text);
  // The SDK changes the id of a response that is replayed on a resumed stream.
  return isJsonObject(original)
    ? (roundMessage({ ...original, ...(id !== undefined && { id }) }) as Message)
    : message;
}
