import { setTimeout as sleep } from 'node:timers/promises';
import { LOCAL_USER } from '@groundwork/calls';
import { type Collection, SIGN_IN_STORE, Store, type StoredRecord } from '@groundwork/store';
import type { Logger } from '@groundwork/telemetry';
import * as z from 'zod';
import { ISSUER_TIMEOUT_MS } from '../issuer-requests';
import { isPast, Login } from './login';
import type { LoginSettings } from './login-settings';

/** Longer than the slowest token refresh. After this time, the lease holder is assumed to have crashed. */
const LEASE_MS = 2 * ISSUER_TIMEOUT_MS;
const POLL_MS = 50;

export function readLogin(key: string, settings: LoginSettings, log: Logger): Promise<Login | undefined> {
  return withStore(settings, log, async (store) => (await store.collection('logins', Login).get(key))?.value);
}

export function writeLogin(
  key: string,
  settings: LoginSettings,
  log: Logger,
  login: Login | undefined,
): Promise<void> {
  return withStore(settings, log, async (store) => {
    const logins = store.collection('logins', Login);
    if (!login) await logins.delete(key);
    else if (!(await logins.update(key, () => login))) await logins.create(key, LOCAL_USER.id, login);
  });
}

/** Serializes refreshes across processes: many issuers revoke the whole login when a refresh token is reused. */
export function withLease<Result>(
  key: string,
  settings: LoginSettings,
  log: Logger,
  work: () => Promise<Result>,
): Promise<Result> {
  return withStore(settings, log, async (store) => {
    const leases = store.collection('leases', z.number());
    const { revision } = await acquireLease(leases, key);
    try {
      return await work();
    } finally {
      await leases.delete(key, revision);
    }
  });
}

async function acquireLease(leases: Collection<number>, key: string): Promise<StoredRecord<number>> {
  for (;;) {
    const existingLease = await leases.get(key);
    const expiresAt = Date.now() + LEASE_MS;
    const lease = existingLease
      ? isPast(existingLease.value) && (await leases.replace(existingLease, expiresAt))
      : await leases.create(key, LOCAL_USER.id, expiresAt);
    if (lease) return lease;
    await sleep(POLL_MS);
  }
}

/** Opens the store for each operation, because logins are rarely accessed. */
async function withStore<Result>(
  settings: LoginSettings,
  log: Logger,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = new Store(SIGN_IN_STORE, settings, log);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
