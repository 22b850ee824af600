import { ConcurrencyLimiter } from '@groundwork/access';
import type { Caller } from '@groundwork/calls';
import type { Catalog } from '@groundwork/catalog';
import type { Limits } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import * as z from 'zod';

/** The URI length that RFC 9110 recommends that every recipient support. */
const MAX_URI_LENGTH = 8000;

const Listen = z.object({
  params: z.object({ notifications: z.object({ resourceSubscriptions: z.array(z.string()) }) }),
});

export type Release = () => void;

/** Tracks each caller's notification streams and resource subscriptions, and enforces `limits.subscriptions`. */
export class Subscriptions {
  private readonly limiter: ConcurrencyLimiter;

  constructor(
    readonly catalog: Catalog,
    limits: Limits,
  ) {
    this.limiter = new ConcurrencyLimiter(
      limits.subscriptions,
      'streams and subscriptions (limits.subscriptions)',
    );
  }

  holdStream(caller: Caller): Release {
    return this.limiter.take(caller.id);
  }

  watch(uri: string, caller: Caller): Promise<Release> {
    return this.acquireSubscriptions([uri], caller, 0);
  }

  /** The SDK serves `subscriptions/listen` itself, but the gateway must also subscribe at the upstream servers. */
  listen(request: unknown, caller: Caller): Promise<Release> {
    return this.acquireSubscriptions(
      Listen.safeParse(request).data?.params.notifications.resourceSubscriptions ?? [],
      caller,
      1,
    );
  }

  private async acquireSubscriptions(
    uris: readonly string[],
    caller: Caller,
    streamCount: number,
  ): Promise<Release> {
    if (uris.some((uri) => uri.length > MAX_URI_LENGTH)) throw createUriTooLongError();
    const releaseSlots = this.limiter.take(caller.id, uris.length + streamCount);
    const watches = await Promise.allSettled(
      uris.map((uri) => this.catalog.startUp().then(() => this.catalog.content.watchResource(uri, caller))),
    );
    const release = (): void => {
      releaseSlots();
      for (const watch of watches) if (watch.status === 'fulfilled') watch.value();
    };
    const rejected = watches.find((watch) => watch.status === 'rejected');
    if (!rejected) return release;
    release();
    throw rejected.reason;
  }
}

function createUriTooLongError(): GroundworkError {
  return new GroundworkError({
    code: 'TOO_LARGE',
    message: `The uri of a subscription may have at most ${MAX_URI_LENGTH.toLocaleString('en')} characters.`,
    suggestion: 'List the resources for their URIs.',
  });
}
