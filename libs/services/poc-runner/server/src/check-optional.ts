import { type HealthCheck, toFailedCheck } from '@groundwork/contracts';

/**
 * Checks an optional component. `getDetail` returns undefined if the component is not configured, and throws
 * if it is misconfigured.
 */
export function checkOptional(
  name: string,
  setupHint: string,
  getDetail: () => string | undefined,
): HealthCheck {
  try {
    return { name, status: 'ok', detail: getDetail() ?? `Not in use. ${setupHint}` };
  } catch (error) {
    return toFailedCheck(name, 'warning', error);
  }
}
