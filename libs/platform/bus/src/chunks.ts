import { parseExactJson } from '@groundwork/json';
import { headers, type Msg, type MsgHdrs, type NatsConnection } from '@nats-io/transport-node';

const CHUNK_HEADER = 'Groundwork-Part';
const HEADER_RESERVE_BYTES = 256;
const DEFAULT_MAX_PAYLOAD = 1024 * 1024;

export interface Chunk {
  readonly data: Uint8Array;
  readonly headers?: MsgHdrs;
}

/** Encodes `message` as JSON, split into numbered chunks if it exceeds the server's `max_payload`. */
export function toChunks(message: unknown, { info }: { info?: { max_payload: number } }): Chunk[] {
  const bytes = Buffer.from(JSON.stringify(message));
  const chunkSize = (info?.max_payload ?? DEFAULT_MAX_PAYLOAD) - HEADER_RESERVE_BYTES;
  if (bytes.length <= chunkSize) return [{ data: bytes }];
  const chunkCount = Math.ceil(bytes.length / chunkSize);
  return Array.from({ length: chunkCount }, (_, index) => {
    const chunkHeaders = headers();
    chunkHeaders.set(CHUNK_HEADER, `${index + 1}/${chunkCount}`);
    return { data: bytes.subarray(index * chunkSize, (index + 1) * chunkSize), headers: chunkHeaders };
  });
}

export function publishChunks(nats: NatsConnection, subject: string, chunks: Chunk[], reply?: string): void {
  for (const chunk of chunks) nats.publish(subject, chunk.data, { headers: chunk.headers, reply });
}

/** Reassembles consecutive messages from their chunks. */
export class ChunkReader {
  private chunks: Uint8Array[] = [];
  /** The number of bytes buffered for the incomplete message. */
  byteCount = 0;

  /** Returns the message after its last chunk. Throws if a chunk is missing or the message is not JSON. */
  read(chunk: Pick<Msg, 'data' | 'headers'>): { message: unknown } | undefined {
    const numbering = chunk.headers?.has(CHUNK_HEADER) ? chunk.headers.get(CHUNK_HEADER) : '1/1';
    const [chunkNumber, chunkCount] = numbering.split('/').map(Number);
    if (chunkNumber !== this.chunks.length + 1)
      throw new Error(`Received chunk ${numbering}, but expected chunk ${this.chunks.length + 1}`);
    this.chunks.push(chunk.data);
    this.byteCount += chunk.data.length;
    if (chunkNumber !== chunkCount) return undefined;

    const text = Buffer.concat(this.chunks).toString();
    this.chunks = [];
    this.byteCount = 0;
    return { message: parseExactJson(text) };
  }
}
