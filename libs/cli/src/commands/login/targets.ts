import { getDisplayName, LocalLogin, type Login, SavedLogin } from '@groundwork/auth';
import type { AuthSettings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { resolvePackagePath } from '@groundwork/files';
import { findServers } from '@groundwork/upstreams/config';
import { acceptsLogin, type HttpTransportConfig } from '@groundwork/upstreams/core';
import { parseGatewayUrl } from '../../gateway-url';
import type { Invocation } from '../../invocation';

/** What `login` and `logout` act on. */
export interface LoginTarget {
  readonly name: string;
  readonly provider: AuthSettings | URL;
  readonly saved: SavedLogin;
  /** OAuth options from the server's config entry. */
  readonly defaults?: Pick<HttpTransportConfig, 'clientId' | 'scopes' | 'callbackPort'>;
  /** Stores `login`, and returns the user's display name if the token contains one. */
  saveLogin(login: Login): Promise<string | undefined>;
}

export async function resolveLoginTarget(
  invocation: Invocation,
  targetArgument = invocation.flags.url,
): Promise<LoginTarget> {
  const { settings, log } = invocation;
  if (targetArgument === undefined) return createLocalTarget(invocation);
  if (targetArgument.includes('://')) {
    const url = parseGatewayUrl(targetArgument);
    return createRemoteTarget(url.href, url, SavedLogin.forGateway(url, settings, log));
  }
  const { url, ...defaults } = await getHttpTransportConfig(targetArgument, invocation);
  return {
    ...createRemoteTarget(targetArgument, new URL(url), SavedLogin.forUpstream(url, settings, log)),
    defaults,
  };
}

function createLocalTarget({ settings, log }: Invocation): LoginTarget {
  const { signIn } = settings;
  if (!signIn || signIn.mode === 'CLOUD') {
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `Local login is disabled, because AUTH_MODE is ${signIn?.mode ?? 'not set'}.`,
      suggestion: `Name a gateway's URL or a server, or set AUTH_MODE=LOCAL as ${resolvePackagePath('docs', 'sign-in.md')} describes.`,
    });
  }
  const localLogin = new LocalLogin(signIn, settings, log);
  const keep = async (login: Login): Promise<string | undefined> => (await localLogin.accept(login)).name;
  return { name: 'Groundwork', provider: signIn, saved: localLogin.saved, saveLogin: keep };
}

function createRemoteTarget(name: string, provider: URL, saved: SavedLogin): LoginTarget {
  return {
    name,
    provider,
    saved,
    saveLogin: (login) => saved.save(login).then(() => getDisplayName(login.accessToken)),
  };
}

/** Finds only trusted entries, so that a checkout cannot direct the user to an arbitrary login page. */
async function getHttpTransportConfig(name: string, { settings }: Invocation): Promise<HttpTransportConfig> {
  const { servers, problems } = await findServers(settings);
  const launch = servers.find((server) => server.name === name)?.transport;
  if (launch && launch.type !== 'stdio' && acceptsLogin(launch)) return launch;

  const createValidationError = (
    message: string,
    suggestion = `Correct the entry of "${name}".`,
  ): GroundworkError => new GroundworkError({ code: 'VALIDATION_ERROR', message, suggestion });
  if (launch?.type === 'stdio')
    throw createValidationError(
      `${name} runs on stdio, where there is no OAuth.`,
      'Give it its credential in "env" in its entry.',
    );
  if (launch)
    throw createValidationError(
      `${name} has an Authorization header in its entry.`,
      'Remove that header to use a sign-in.',
    );
  const problem = problems.find((candidate) => candidate.name === name);
  if (problem) throw createValidationError(`${name}: ${problem.detail}`, problem.suggestion);
  const httpServerNames = servers
    .filter(({ transport: { type } }) => type !== 'stdio')
    .map((server) => server.name);
  throw createValidationError(
    `There is no server "${name}" behind the gateway.`,
    `Give a gateway's whole URL${httpServerNames.length > 0 ? `, or one of: ${httpServerNames.join(', ')}` : ', with https://'}.`,
  );
}
