import { UnknownOutcomeError } from './errors';

/**
 * If `write` has an unknown outcome, calls `check` for its result, and retries once only if there is none. If
 * `check` throws, `write` is not retried.
 */
export async function writeWithVerification<Result>(
  write: () => Promise<Result>,
  check: () => Promise<Result | undefined>,
): Promise<Result> {
  try {
    return await write();
  } catch (error) {
    if (!(error instanceof UnknownOutcomeError)) throw error;
    const existing = await check().catch(() => Promise.reject(error));
    if (existing !== undefined) return existing;
  }
  try {
    return await write();
  } catch (error) {
    // The retry may also have an unknown outcome, or may have been rejected because the first write arrived
    // late.
    const existing = await check().catch(() => undefined);
    if (existing === undefined) throw error;
    return existing;
  }
}
