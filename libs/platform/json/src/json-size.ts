/** The longest JSON encodings of a character and a scalar are `\u0000` and `-1.7976931348623157e+308,`. */
const MAX_CHARACTER_BYTES = 6;
const MAX_SCALAR_BYTES = 25;

/** Returns a cheap upper bound on the JSON size of `value` if that is within `limit`, and the exact size otherwise. */
export function estimateJsonBytes(limit: number, value: unknown): number {
  const maxBytes = getMaxJsonBytes(value);
  return maxBytes <= limit ? maxBytes : Buffer.byteLength(JSON.stringify(value));
}

function getMaxJsonBytes(root: unknown): number {
  let bytes = 0;
  // Not recursive, because the caller chooses the depth.
  for (const pending = [root]; pending.length > 0;) {
    const value = pending.pop();
    bytes += MAX_SCALAR_BYTES;
    if (typeof value === 'string') bytes += value.length * MAX_CHARACTER_BYTES;
    else if (Array.isArray(value)) for (const item of value) pending.push(item);
    else if (typeof value === 'object' && value !== null)
      for (const entry of Object.entries(value)) pending.push(...entry);
  }
  return bytes;
}
