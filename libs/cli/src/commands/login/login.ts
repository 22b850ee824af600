import { logIn, type LoginOptions } from '@groundwork/auth';
import { toPrintable, toSuccessEnvelope } from '@groundwork/commands';
import type { Invocation } from '../../invocation';
import { openBrowser } from './open-browser';
import { resolveLoginTarget } from './targets';

export type LoginFlags = Pick<LoginOptions, 'device' | 'clientId' | 'port' | 'scope'>;

export async function runLogin(
  invocation: Invocation,
  targetArgument: string | undefined,
  flags: LoginFlags,
): Promise<void> {
  const { settings, terminal } = invocation;
  const target = await resolveLoginTarget(invocation, targetArgument);
  const login = await logIn(target.provider, {
    ...flags,
    clientId: flags.clientId ?? target.defaults?.clientId,
    port: flags.port ?? target.defaults?.callbackPort,
    entryScopes: target.defaults?.scopes,
    clientSecret: settings.variables.GROUNDWORK_CLIENT_SECRET?.trim(),
    show(url, code) {
      terminal.printNote(
        `To sign in, open ${url}\n${code === undefined ? 'Waiting for the browser…' : `and enter the code ${code}`}`,
      );
      if (code === undefined) openBrowser(url, settings.variables);
    },
  });
  const name = await target.saveLogin(login);
  if (login.refreshToken === undefined && login.expiresAt !== undefined)
    terminal.printNote(
      `There is no refresh token, so this sign-in ends at ${new Date(login.expiresAt).toLocaleString()}.`,
    );
  const text = `Signed in to ${target.name}${name === undefined ? '' : ` as ${name}`}.`;
  printResult(invocation, text, { target: target.name, name });
}

export async function runLogout(invocation: Invocation, targetArgument: string | undefined): Promise<void> {
  const { name, saved } = await resolveLoginTarget(invocation, targetArgument);
  const wasSignedIn = await saved.signOut();
  const text = wasSignedIn ? `Signed out of ${name}.` : `Nobody was signed in to ${name}.`;
  printResult(invocation, text, { target: name, wasSignedIn });
}

function printResult({ flags, terminal }: Invocation, text: string, data: object): void {
  if (flags.json) terminal.printJson(toSuccessEnvelope(data));
  else terminal.print(toPrintable(text));
}
