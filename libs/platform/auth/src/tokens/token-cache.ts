import type { AuthSettings } from '@groundwork/config';
import { LRUCache } from 'lru-cache';
import type { TokenVerifier, VerifiedToken } from './token-verifier';

/** Cached tokens are verified again at this interval, so that withdrawing a key also invalidates tokens in use. */
const REVERIFY_INTERVAL_MS = 300_000;
const MAX_CHARACTERS = 16_000_000;
/**
 * The cache key is this many trailing characters of the signature. Hashing the whole token would dominate the lookup.
 */
const KEY_CHARACTERS = 32;

interface CacheEntry extends VerifiedToken {
  readonly token: string;
  readonly validUntil: number;
}

/** Caches the result of verifying each token, because checking a signature costs more than a whole call. */
export class TokenCache {
  private readonly cache = new LRUCache<string, CacheEntry>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ token }) => token.length,
  });
  private verifier: Promise<TokenVerifier> | undefined;

  constructor(private readonly settings: AuthSettings) {}

  /** For a cached token, returns synchronously and with the same `Caller` object. */
  identify(token: string): VerifiedToken | Promise<VerifiedToken> {
    const entry = this.cache.get(token.slice(-KEY_CHARACTERS));
    const cached = entry?.token === token ? entry : undefined;
    return cached && cached.validUntil > Date.now() ? cached : this.verify(token, cached);
  }

  private async verify(token: string, previous: CacheEntry | undefined): Promise<VerifiedToken> {
    this.verifier ??= import('./token-verifier').then(
      ({ TokenVerifier }) => new TokenVerifier(this.settings),
    );
    const { caller, expiresAt } = await (await this.verifier).verify(token);
    const validUntil = Math.min(expiresAt, Date.now() + REVERIFY_INTERVAL_MS);
    const cached = { token, caller: previous?.caller ?? caller, expiresAt, validUntil };
    this.cache.set(token.slice(-KEY_CHARACTERS), cached);
    return cached;
  }
}
