import type { IncomingMessage } from 'node:http';
import { createTooLargeError, type Limits } from '@groundwork/config';
import { parseExactJson } from '@groundwork/json';
import { getInputBacklog } from '@groundwork/upstreams/mcp';
import { getMaxReadBytes } from '../client-request';
import { HttpError } from './http-error';

/** A body up to this size may be a cancellation or a response, and is never delayed. */
const MAX_UNDELAYED_BYTES = 65_536;

export async function readJsonBody(request: IncomingMessage, limits: Limits): Promise<unknown> {
  const backlog = getInputBacklog();
  if (backlog && Number(request.headers['content-length'] ?? Infinity) > MAX_UNDELAYED_BYTES) {
    await backlog;
    if (request.errored) throw request.errored;
  }
  const text = await readBody(
    request,
    getMaxReadBytes(limits),
    () => new HttpError(413, createTooLargeError(limits, 'requestBytes').toPayload()),
  );
  try {
    return parseExactJson(text);
  } catch {
    throw new HttpError(400, {
      code: 'VALIDATION_ERROR',
      message: 'The body of the request is not JSON.',
      suggestion: 'Send one JSON-RPC message.',
    });
  }
}

export function readBody(
  request: IncomingMessage,
  maxBytes: number,
  createSizeError: () => HttpError,
): Promise<string> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > maxBytes) return reject(createSizeError());

    const chunks: Buffer[] = [];
    let byteCount = 0;
    request.on('error', reject);
    request.on('data', (chunk: Buffer) => {
      byteCount += chunk.length;
      if (byteCount <= maxBytes) chunks.push(chunk);
      else reject(createSizeError());
    });
    request.on('end', () => resolve(String(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))));
  });
}
