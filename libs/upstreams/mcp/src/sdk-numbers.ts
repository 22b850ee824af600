import { hasExactNumber, isJsonObject, restoreNumbers, roundNumbers } from '@groundwork/json';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';

// The MCP SDK validates with z.number(), which rejects an ExactNumber. So it is given rounded params and results, and
// the source travels beside them in `_meta`, whose values the SDK does not inspect.
const SOURCE_KEY = 'groundwork/exact-source';

class ExactSource {
  readonly #body: object;

  constructor(body: object) {
    this.#body = body;
  }

  restore<Body>(rounded: Body): Body {
    return restoreNumbers(rounded, this.#body);
  }
}

/** Prepares the params or the result of a message for the SDK. `restoreBody` reverses it. */
export function roundBody<Body>(body: Body): Body {
  if (!isJsonObject(body)) return roundNumbers(body);
  // The SDK does not read inside these, and they can be large.
  const uninspectedKey = 'structuredContent' in body ? 'structuredContent' : 'inputResponses';
  const isSkipped = isJsonObject(body[uninspectedKey]);
  const inspected = isSkipped ? { ...body, [uninspectedKey]: undefined } : body;
  if (!hasExactNumber(inspected)) return body;

  const rounded: Record<string, unknown> = roundNumbers(inspected);
  const { _meta = {} } = rounded;
  if (isSkipped) rounded[uninspectedKey] = body[uninspectedKey];
  if (isJsonObject(_meta)) rounded._meta = { ..._meta, [SOURCE_KEY]: new ExactSource(inspected) };
  return rounded as Body;
}

export function restoreBody<Body>(body: Body): Body {
  if (!isJsonObject(body) || !isJsonObject(body._meta)) return body;
  if (!(body._meta[SOURCE_KEY] instanceof ExactSource)) return body;
  const { [SOURCE_KEY]: source, ...meta } = body._meta;
  const { _meta, ...fields } = body;
  return source.restore(Object.keys(meta).length > 0 ? { ...fields, _meta: meta } : fields) as Body;
}

/** Prepares a received message for the SDK. The `data` of an error stays exact, since the SDK does not validate it. */
export function roundMessage<Message>(message: Message): Message {
  if (!hasExactNumber(message) || !isJsonObject(message)) return message;
  const { id, params, result, error } = message;
  return {
    ...message,
    ...('id' in message && { id: roundNumbers(id) }),
    ...('params' in message && { params: roundBody(params) }),
    ...('result' in message && { result: roundBody(result) }),
    ...(isJsonObject(error) && { error: { ...error, code: roundNumbers(error.code) } }),
  };
}

/** Prepares a message from the SDK for sending. */
export function restoreMessage(message: JSONRPCMessage): JSONRPCMessage {
  const key = 'result' in message ? 'result' : 'params';
  const body: unknown = Reflect.get(message, key);
  const restored = restoreBody(body);
  return restored === body ? message : { ...message, [key]: restored };
}
