import type { Contract, HealthCheck } from '@groundwork/contracts';
import type { Store } from '@groundwork/store';

/** Adds the store's check to the output of a service's `health`. Any other output is returned unchanged. */
export function addStoreCheck({ name }: Contract, output: Promise<unknown>, store: Store): Promise<unknown> {
  if (name !== 'health') return output;
  return Promise.all([output as Promise<{ checks: HealthCheck[] }>, store.checkHealth()]).then(
    ([{ checks }, storeChecks]) => ({ checks: [...checks, ...storeChecks] }),
  );
}
