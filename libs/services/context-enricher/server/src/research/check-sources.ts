import { raceWithSignal } from '@groundwork/async';
import { toErrorPayload } from '@groundwork/calls';
import type { Limits } from '@groundwork/config';
import type { HealthCheck } from '@groundwork/contracts';
import type { CallContext } from '@groundwork/host';
import type { Source } from './source';

/** The timeout of a source's health check, as a fraction of `limits.querySeconds`. */
const TIMEOUT_SHARE = 0.5;

/** A source that fails or hangs does not hide the health of the others. */
export async function checkSources(
  sources: readonly Source[],
  { querySeconds }: Limits,
  context: CallContext,
): Promise<HealthCheck[]> {
  const deadline = AbortSignal.timeout(Math.ceil(querySeconds * TIMEOUT_SHARE * 1000));
  const checks = sources.map(async (source): Promise<HealthCheck[]> => {
    const { name } = source;
    try {
      return await raceWithSignal(source.health(), deadline);
    } catch (error) {
      if (error === deadline.reason)
        return [
          {
            name,
            status: 'warning',
            detail: `The health check of the ${name} source timed out.`,
            suggestion: 'Call get_health again later.',
          },
        ];
      const { message, suggestion } = toErrorPayload(error, context.traceId, context.log);
      return [{ name, status: 'failed', detail: message, suggestion }];
    }
  });
  return (await Promise.all(checks)).flat();
}
