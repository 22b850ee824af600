import type { AuthSettings } from '@groundwork/config';
import { GroundworkError, isPrivateChannel } from '@groundwork/contracts';
import { exchangeAuthorization, registerClient, startAuthorization } from '@modelcontextprotocol/client';
import { fetchFromIssuer } from '../issuer-requests';
import { CallbackListener } from './callback-listener';
import { discoverProvider, getConfiguredProvider, type IdentityProvider } from './identity-providers';
import { type Login, OAuthClient, type TokenResponse, withTokens } from './login';
import { createAuthError, toOAuthError } from './oauth-errors';

const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';

export interface LoginOptions {
  /** Uses the device-code flow instead of a browser on this machine. */
  readonly device?: boolean;
  /** The id of a pre-registered client, for an issuer without dynamic client registration. */
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly port?: number;
  /** Replaces the scopes that the server advertises. */
  readonly scope?: readonly string[];
  /**
   * The scopes in the server's config entry. Unlike `scope`, they retain `offline_access`, which only extends the
   * login.
   */
  readonly entryScopes?: readonly string[];
  /** Directs the user to the issuer's page at `url`. In the device-code flow, the user enters `code` there. */
  readonly show: (url: string, code?: string) => void;
}

/**
 * Signs the user in to the configured identity provider or, if `target` is a URL, to the one that its MCP server
 * advertises.
 */
export async function logIn(target: AuthSettings | URL, options: LoginOptions): Promise<Login> {
  const discoveredProvider = await (target instanceof URL
    ? discoverProvider(target)
    : getConfiguredProvider(target));
  const offlineScopes = discoveredProvider.scopes.filter((scope) => scope === 'offline_access');
  const defaultScopes = options.entryScopes
    ? [...new Set([...options.entryScopes, ...offlineScopes])]
    : discoveredProvider.scopes;
  const provider = { ...discoveredProvider, scopes: options.scope ?? defaultScopes };
  const { server, resource } = provider;
  try {
    const { client, tokenResponse } = await (options.device ? logInWithDeviceCode : logInWithBrowser)(
      provider,
      options,
    );
    return withTokens({ server, client, resource }, tokenResponse);
  } catch (error) {
    throw toOAuthError(error, server.issuer, [options.clientSecret]);
  }
}

interface Grant {
  readonly client: OAuthClient;
  readonly tokenResponse: TokenResponse;
}

async function logInWithBrowser(provider: IdentityProvider, options: LoginOptions): Promise<Grant> {
  const { server, resource, scopes, skipConsent } = provider;
  const listener = await CallbackListener.start(options.port);
  try {
    const { redirectUri, state } = listener;
    const client = await getOrRegisterClient(provider, options, redirectUri);
    const common = { metadata: server, clientInformation: client, resource };
    const { authorizationUrl, codeVerifier } = await startAuthorization(server.issuer, {
      ...common,
      redirectUrl: redirectUri,
      scope: scopes.join(' '),
      state,
      skipOfflineAccessConsentPrompt: skipConsent,
    });
    options.show(validateSignInUrl(authorizationUrl.href));

    const { code, iss, ...rejection } = Object.fromEntries(await listener.waitForCallback());
    if (code === undefined) throw toOAuthError(rejection, server.issuer);
    const exchange = {
      ...common,
      authorizationCode: code,
      iss,
      codeVerifier,
      redirectUri,
      fetchFn: fetchFromIssuer,
    };
    return { client, tokenResponse: await exchangeAuthorization(server.issuer, exchange) };
  } finally {
    listener.close();
  }
}

async function logInWithDeviceCode(provider: IdentityProvider, options: LoginOptions): Promise<Grant> {
  const { server, resource, scopes } = provider;
  if (server.device_authorization_endpoint === undefined)
    throw createAuthError(`${server.issuer} offers no device codes.`, 'Run the command without --device.');
  const openid = await import('openid-client');
  const { createOpenIdConfiguration } = await import('./openid-configuration');

  const client = await getOrRegisterClient(provider, options);
  const configuration = createOpenIdConfiguration(server, client);
  const audience: Record<string, string> = resource === undefined ? {} : { resource };
  const deviceAuthorization = await openid.initiateDeviceAuthorization(configuration, {
    ...audience,
    scope: scopes.join(' '),
  });
  options.show(
    validateSignInUrl(deviceAuthorization.verification_uri_complete ?? deviceAuthorization.verification_uri),
    deviceAuthorization.user_code,
  );

  const signal = AbortSignal.timeout(deviceAuthorization.expires_in * 1000);
  const tokenResponse = await openid
    .pollDeviceAuthorizationGrant(configuration, deviceAuthorization, audience, { signal })
    .catch((error: unknown) => {
      throw signal.aborted
        ? createAuthError('The device code expired before it was used.', 'Run the command again.')
        : error;
    });
  return { client, tokenResponse };
}

/** Registers a client for the device-code flow if `redirectUri` is undefined. */
async function getOrRegisterClient(
  provider: IdentityProvider,
  options: LoginOptions,
  redirectUri?: string,
): Promise<OAuthClient> {
  const { server } = provider;
  const clientId = options.clientId ?? provider.clientId;
  if (clientId !== undefined) return { client_id: clientId, client_secret: options.clientSecret };
  const registered =
    server.registration_endpoint !== undefined &&
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Its successor needs a hosted page, and a CLI has none.
    (await registerClient(server.issuer, {
      metadata: server,
      fetchFn: fetchFromIssuer,
      clientMetadata: {
        client_name: 'Groundwork',
        application_type: 'native',
        token_endpoint_auth_method: 'none',
        ...(redirectUri === undefined
          ? { grant_types: [DEVICE_GRANT, 'refresh_token'], response_types: [], redirect_uris: [] }
          : {
              grant_types: ['authorization_code', 'refresh_token'],
              response_types: ['code'],
              redirect_uris: [redirectUri],
            }),
      },
    }).catch((error: unknown) => {
      if (error instanceof GroundworkError) throw error;
    }));
  if (registered) return OAuthClient.parse(registered);
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `${server.issuer} does not let Groundwork register itself as a client.`,
    suggestion:
      'Register an app there with the redirect URI http://localhost/callback, and pass its id with --client-id.',
  });
}

/** Validates `url`, because a remote server supplies it and the browser launcher would open any scheme. */
function validateSignInUrl(url: string): string {
  if (isPrivateChannel(url)) return new URL(url).href;
  throw createAuthError(
    "The identity provider's sign-in page is not at an https address.",
    "Report this to the identity provider's administrator.",
  );
}
