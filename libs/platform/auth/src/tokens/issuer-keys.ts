import { setTimeout as sleep } from 'node:timers/promises';
import { createLocalJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import * as z from 'zod';
import { discoverIssuer, readFromIssuer } from '../issuer-requests';

/** The maximum time for which a key is still trusted after the issuer withdraws it. */
const CACHE_TTL_MS = 600_000;
/** Throttles reloads, so that tokens with unknown keys cannot make the gateway flood the issuer. */
const MIN_RELOAD_INTERVAL_MS = 1000;

const Metadata = z.object({ issuer: z.string(), jwks_uri: z.string() });
const KeySet = z.object({ keys: z.array(z.looseObject({ kty: z.string() })) });

interface CachedKeySet {
  /** The issuer as it appears in the `iss` claim. */
  readonly issuer: string;
  readonly getKey: JWTVerifyGetKey;
  readonly expiresAt: number;
}

/**
 * Caches one issuer's signing keys. jose's cache would reject a new key during its cooldown; this one waits and
 * reloads.
 */
export class IssuerKeys {
  private cachedKeySet: CachedKeySet | undefined;
  private loading: Promise<CachedKeySet> | undefined;
  private nextReloadAt = 0;

  constructor(private readonly url: string) {}

  async getKeySet(): Promise<CachedKeySet> {
    return this.cachedKeySet && this.cachedKeySet.expiresAt > Date.now() ? this.cachedKeySet : this.reload();
  }

  readonly getKey: JWTVerifyGetKey = async (header, token) => {
    try {
      return await (await this.getKeySet()).getKey(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      return (await this.reload()).getKey(header, token);
    }
  };

  private reload(): Promise<CachedKeySet> {
    return (this.loading ??= this.load().finally(() => {
      this.loading = undefined;
      this.nextReloadAt = performance.now() + MIN_RELOAD_INTERVAL_MS;
    }));
  }

  private async load(): Promise<CachedKeySet> {
    await sleep(Math.max(this.nextReloadAt - performance.now(), 0));
    const { issuer, jwks_uri } = await discoverIssuer(this.url, Metadata);
    const getKey = createLocalJWKSet(await readFromIssuer(jwks_uri, KeySet));
    return (this.cachedKeySet = { issuer, getKey, expiresAt: Date.now() + CACHE_TTL_MS });
  }
}
