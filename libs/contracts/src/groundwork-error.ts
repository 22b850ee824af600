import type { ErrorCode, ErrorPayload } from './errors';

/** An expected error, which is reported to the caller. Any other thrown value is an internal error. */
export class GroundworkError extends Error {
  override readonly name = 'GroundworkError';
  readonly code: ErrorCode;
  /** A next step for the caller. */
  readonly suggestion: string;
  readonly details: unknown;

  constructor({ code, message, suggestion, details }: ErrorPayload, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.suggestion = suggestion;
    this.details = details;
  }

  toPayload(): ErrorPayload {
    const { code, message, suggestion, details } = this;
    return details === undefined ? { code, message, suggestion } : { code, message, suggestion, details };
  }
}
