import { SETTINGS } from '@groundwork/host';
import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../settings';

interface CacheLookup {
  /** All inputs that the response depends on. */
  readonly key: readonly unknown[];
  readonly ttlSetting: 'seconds' | 'docsSeconds';
  readonly fresh?: boolean;
}

/** An in-memory LRU cache of external services' responses. Errors are never cached. */
@Injectable()
export class ResponseCache {
  private readonly responses: LRUCache<string, object>;

  constructor(@Inject(SETTINGS) private readonly settings: Pick<Settings, 'cache'>) {
    this.responses = new LRUCache({
      maxSize: Math.max(settings.cache.bytes, 1),
      sizeCalculation: (response, key) => Buffer.byteLength(key + JSON.stringify(response)),
    });
  }

  async getOrFetch<T extends object>(
    { key, ttlSetting, fresh }: CacheLookup,
    fetchResponse: () => Promise<T>,
  ): Promise<T> {
    const cacheKey = JSON.stringify(key);
    const cached = fresh ? undefined : this.responses.get(cacheKey);
    if (cached) return cached as T;
    const response = await fetchResponse();
    const ttl = Math.ceil(this.settings.cache[ttlSetting] * 1000);
    if (ttl > 0) this.responses.set(cacheKey, response, { ttl });
    return response;
  }
}
