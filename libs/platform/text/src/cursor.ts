import { hash } from 'node:crypto';

/**
 * Encodes `position` with a checksum of `scope`, the values that must not change for the position to be valid. The
 * cursor needs no server state, so any replica can continue a listing.
 */
export function encodeCursor(position: string, scope: readonly unknown[]): string {
  const checksum = hash('sha1', JSON.stringify([position, scope])).slice(0, 12);
  return `${Buffer.from(position).toString('base64url')}.${checksum}`;
}

/** The position in `cursor`, or undefined if it was altered or was encoded for another `scope`. */
export function decodeCursor(cursor: string, scope: readonly unknown[]): string | undefined {
  const position = Buffer.from(cursor.split('.', 1)[0] ?? '', 'base64url').toString();
  return encodeCursor(position, scope) === cursor ? position : undefined;
}
