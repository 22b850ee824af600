import type { OutgoingHttpHeaders } from 'node:http';
import { type ErrorPayload, GroundworkError } from '@groundwork/contracts';

/** An error that rejects a request with an HTTP status before it reaches the MCP layer. */
export class HttpError extends GroundworkError {
  static fromError(error: GroundworkError): HttpError {
    if (error instanceof HttpError) return error;
    if (error.code === 'RATE_LIMITED') return new HttpError(429, error, { 'retry-after': '1' });
    return new HttpError(error.code === 'TOO_LARGE' ? 413 : 403, error);
  }

  constructor(
    readonly status: number,
    payload: ErrorPayload,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(payload);
  }
}
