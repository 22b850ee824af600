import { type Caller, LOCAL_USER } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';

/** Returns a function that identifies the caller on stdio or in the CLI. Without AUTH_MODE, it imports no auth code. */
export function identifyProcessCaller(settings: Settings, log: Logger): () => Promise<Caller> {
  const { signIn } = settings;
  if (!signIn) return () => Promise.resolve(LOCAL_USER);
  const resolverPromise = import('./authenticated-caller').then(({ createCallerResolver }) =>
    createCallerResolver(signIn, settings, log),
  );
  return async () => (await resolverPromise)();
}
