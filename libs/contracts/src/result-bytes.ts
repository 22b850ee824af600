/** The encoded size of `value` in a tool result, which contains it twice: as structured content and as JSON text. */
export function getResultBytes(value: unknown): number {
  const json = JSON.stringify(value);
  return Buffer.byteLength(json) + Buffer.byteLength(JSON.stringify(json));
}
