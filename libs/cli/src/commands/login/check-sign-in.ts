import { getDisplayName, identifyProcessCaller, SavedLogin } from '@groundwork/auth';
import type { Caller } from '@groundwork/calls';
import type { HealthCheck } from '@groundwork/contracts';
import { parseGatewayUrl } from '../../gateway-url';
import type { Invocation } from '../../invocation';

const name = 'sign-in';

/** Reports the authenticated user. Returns no check if no login is required. */
export async function checkSignIn({ flags, settings, log }: Invocation): Promise<HealthCheck[]> {
  if (flags.url !== undefined) {
    const login =
      settings.token === undefined &&
      (await SavedLogin.forGateway(parseGatewayUrl(flags.url), settings, log).getLogin());
    return login ? [{ name, status: 'ok', detail: getDisplayName(login.accessToken) ?? 'signed in' }] : [];
  }
  if (!settings.signIn) return [];
  const caller = await identifyProcessCaller(settings, log)();
  const { refusal: rejection } = caller;
  return [
    rejection
      ? { name, status: 'failed', detail: rejection.message, suggestion: rejection.suggestion }
      : { name, status: 'ok', detail: `${describeCaller(caller)}, under AUTH_MODE=${settings.signIn.mode}` },
  ];
}

function describeCaller({ id, name = id, signedIn }: Caller): string {
  return signedIn?.roles.length ? `${name} (roles: ${signedIn.roles.join(', ')})` : name;
}
