import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { ensureStateDirectory, readTextFile, replaceTextFile } from '@groundwork/files';
import { tryParseJson } from '@groundwork/json';
import type { Logger } from '@groundwork/telemetry';
import { Login } from './login';
import type { LoginSettings } from './login-settings';
import type * as LoginStore from './login-store';

/** The storage for one login. */
export interface CredentialStore {
  read(): Promise<Login | undefined>;
  /** Deletes the stored login if `login` is undefined. Call it only inside `withLock`. */
  write(login: Login | undefined): Promise<void>;
  /** Runs `work` under a lock that excludes every other process that uses this store. */
  withLock<Result>(work: () => Promise<Result>): Promise<Result>;
}

const importLoginStore = (): Promise<typeof LoginStore> => import('./login-store');

/** Stores a user's personal login in a local file with mode 0600, even when NATS is configured. */
export function createFileCredentialStore(
  key: string,
  settings: LoginSettings,
  log: Logger,
): CredentialStore {
  const name = `${hashKey(key)}.json`;
  const file = path.join(settings.home, 'logins', name);
  return {
    // A corrupt file is treated as signed out, and the next sign-in overwrites it.
    read: () => Promise.resolve(Login.safeParse(tryParseJson(readTextFile(file))).data),
    write(login) {
      ensureStateDirectory(settings, 'logins');
      if (login) replaceTextFile(file, JSON.stringify(login));
      else rmSync(file, { force: true });
      return Promise.resolve();
    },
    withLock: async (work) =>
      (await importLoginStore()).withLease(name, { ...settings, natsUrl: undefined }, log, work),
  };
}

/** Stores the login for an upstream server in the shared store, so that every gateway replica can use it. */
export function createSharedCredentialStore(
  url: string,
  settings: LoginSettings,
  log: Logger,
): CredentialStore {
  // The URL is hashed because it may contain an API key.
  const key = hashKey(url);
  return {
    read: async () => (await importLoginStore()).readLogin(key, settings, log),
    write: async (login) => (await importLoginStore()).writeLogin(key, settings, log, login),
    withLock: async (work) => (await importLoginStore()).withLease(key, settings, log, work),
  };
}

function hashKey(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}
