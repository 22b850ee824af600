import { type ErrorCode, GroundworkError } from '@groundwork/contracts';
import { getRpcError, LEGACY_NOT_FOUND } from '@groundwork/upstreams/core';
import { restoreMessage } from '@groundwork/upstreams/mcp';
import {
  type JSONRPCErrorResponse,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Transport,
} from '@modelcontextprotocol/server';
import type { Era } from './client-request';

const CLIENT_ERROR_CODES = new Set<ErrorCode>([
  'VALIDATION_ERROR',
  'AMBIGUOUS_NAME',
  'PROCESS_NOT_FOUND',
  'CHECKLIST_NOT_FOUND',
]);

/**
 * An upstream's error is passed through unchanged if `era` defines its code. A Groundwork error carries its
 * ErrorPayload in `data`.
 */
export function toRpcError(error: GroundworkError, era?: Era): JSONRPCErrorResponse['error'] {
  const upstreamError = getRpcError(error);
  if (era === 'modern' && upstreamError?.code === LEGACY_NOT_FOUND)
    return { ...upstreamError, code: ProtocolErrorCode.InvalidParams };
  return (
    upstreamError ?? {
      code: CLIENT_ERROR_CODES.has(error.code)
        ? ProtocolErrorCode.InvalidParams
        : ProtocolErrorCode.InternalError,
      message: `${error.message} ${error.suggestion}`,
      data: error.toPayload(),
    }
  );
}

/**
 * Responds to a GroundworkError with the result of `toRpcError`. The SDK alone would send the 2026-07-28 codes to
 * every era.
 */
export class RelayingServer extends Server {
  private readonly codes = new Map<unknown, number>();

  rethrow(error: unknown, { mcpReq }: ServerContext): never {
    if (!(error instanceof GroundworkError)) throw error;
    const { code, message, data } = toRpcError(error, mcpReq.envelope ? 'modern' : 'legacy');
    if (code === LEGACY_NOT_FOUND && !mcpReq.signal.aborted) this.codes.set(mcpReq.id, code);
    throw new ProtocolError(code, message, data);
  }

  override connect(transport: Transport): Promise<void> {
    const send = transport.send.bind(transport);
    transport.send = (message, options) => {
      if ('error' in message) {
        message.error.code = this.codes.get(message.id) ?? message.error.code;
        this.codes.delete(message.id);
      }
      return send(restoreMessage(message), options);
    };
    return super.connect(transport);
  }
}

/** Formats the response to a message that is rejected before it is parsed, so its `id` may be unknown. */
export function formatErrorResponse(error: GroundworkError, id: unknown = null): string {
  return JSON.stringify({
    jsonrpc: '2.0',
    id,
    error: { ...toRpcError(error), code: ProtocolErrorCode.InvalidRequest },
  });
}
