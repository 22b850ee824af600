import { generateKeyPairSync, type KeyObject, randomUUID, sign, type webcrypto } from 'node:crypto';

export type TokenClaims = Readonly<Record<string, unknown>>;

/** Uses only node:crypto, so that the tokens are independent of the library that verifies them. */
export class SigningKey {
  readonly kid = randomUUID();
  readonly publicKey: KeyObject;
  private readonly privateKey: KeyObject;

  constructor() {
    ({ publicKey: this.publicKey, privateKey: this.privateKey } = generateKeyPairSync('rsa', {
      modulusLength: 2048,
    }));
  }

  jwk(part: 'publicKey' | 'privateKey'): webcrypto.JsonWebKey & { kid: string } {
    return { ...this[part].export({ format: 'jwk' }), kid: this.kid, use: 'sig' };
  }

  sign(claims: TokenClaims): string {
    const signed = `${encodeJwtPart({ typ: 'JWT', alg: 'RS256', kid: this.kid })}.${encodeJwtPart(claims)}`;
    return `${signed}.${sign('sha256', Buffer.from(signed), this.privateKey).toString('base64url')}`;
  }
}

export function encodeJwtPart(value: object): string {
  return Buffer.from(JSON.stringify(value)).toString('base64url');
}

export function createLifetimeClaims(seconds: number): { iat: number; nbf: number; exp: number } {
  const now = Math.ceil(Date.now() / 1000);
  return { iat: now, nbf: now, exp: now + seconds };
}
