import { BearerProvider, getLocalToken, SavedLogin } from '@groundwork/auth';
import { createCancelledError } from '@groundwork/calls';
import { canPromptUser, type ToolClient } from '@groundwork/commands';
import { ErrorPayload, GroundworkError, LOOPBACK_HOSTS, VERSION } from '@groundwork/contracts';
import { getCauseChain, getRootMessage } from '@groundwork/errors';
import { fetchWithProxy } from '@groundwork/network';
import { keepExactNumbers, restoreBody, roundBody, wrapExactMessages } from '@groundwork/upstreams/mcp';
import {
  type AuthProvider,
  Client,
  ProtocolError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import { parseGatewayUrl } from './gateway-url';
import type { Invocation } from './invocation';

/** The gateway enforces each tool's own timeout. */
const REQUEST_TIMEOUT_MS = 86_400_000;
const GatewayRejection = z.object({ error: z.object({ data: ErrorPayload }) });

export async function createRemoteToolClient(rawUrl: string, invocation: Invocation): Promise<ToolClient> {
  const url = parseGatewayUrl(rawUrl);
  const authProvider = await createAuthProvider(url, invocation);
  const client = new Client(
    { name: 'groundwork-cli', version: VERSION },
    {
      capabilities: canPromptUser() ? { elicitation: { form: {}, url: {} } } : {},
      versionNegotiation: { mode: 'auto' },
    },
  );

  // The SDK reports only the status of an HTTP error, so this captures the gateway's error payload.
  let rejection: ErrorPayload | undefined;
  const transport = new StreamableHTTPClientTransport(url, {
    authProvider,
    async fetch(input, init) {
      rejection = undefined;
      const response = await fetchWithProxy(input, init);
      if (!response.ok)
        rejection = GatewayRejection.safeParse(await response.clone().json().catch(String)).data?.error.data;
      return wrapExactMessages(response);
    },
  });
  const rethrowAsGroundworkError = (error: unknown): never => {
    if (error instanceof ProtocolError) {
      const fallbackPayload = {
        code: 'UPSTREAM_FAILED',
        message: error.message,
        suggestion: "Check the arguments against the tool's input schema.",
      } as const;
      throw new GroundworkError(ErrorPayload.safeParse(error.data).data ?? fallbackPayload);
    }
    if (!rejection)
      throw (
        getCauseChain(error).find((cause) => cause instanceof GroundworkError) ??
        createUnreachableError(url, error)
      );
    throw new GroundworkError({
      ...rejection,
      suggestion: rejection.suggestion.replace('<url>', () => url.href),
    });
  };

  await client.connect(keepExactNumbers(transport)).catch(rethrowAsGroundworkError);
  return {
    listTools: async () =>
      restoreBody(await client.request({ method: 'tools/list' }).catch(rethrowAsGroundworkError)).tools,
    async callTool(name, input, { signal, onProgress, elicit: ask }) {
      if (canPromptUser())
        client.setRequestHandler('elicitation/create', async ({ params }) =>
          roundBody((await ask?.(restoreBody(params))) ?? { action: 'decline' }),
        );
      const request = { method: 'tools/call', params: roundBody({ name, arguments: input }) } as const;
      const onprogress: typeof onProgress = onProgress && ((progress) => onProgress(restoreBody(progress)));
      try {
        return restoreBody(
          await client.request(request, { signal, onprogress, timeout: REQUEST_TIMEOUT_MS }),
        );
      } catch (error) {
        if (signal.aborted) throw createCancelledError();
        return rethrowAsGroundworkError(error);
      }
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** The generated local token is sent only to loopback hosts. */
async function createAuthProvider(url: URL, { settings, log }: Invocation): Promise<AuthProvider> {
  const savedLogin = SavedLogin.forGateway(url, settings, log);
  const login = settings.token === undefined && (await savedLogin.getLogin());
  if (login) return new BearerProvider(savedLogin, login);
  if (settings.token !== undefined || LOOPBACK_HOSTS.includes(url.hostname)) {
    const token = getLocalToken(settings);
    return { token: () => Promise.resolve(token) };
  }
  throw new GroundworkError({
    code: 'AUTH_FAILED',
    message: `There is no token for ${url.origin}.`,
    suggestion: `Run "groundwork login ${url.href}", or set GROUNDWORK_TOKEN to that gateway's token.`,
  });
}

function createUnreachableError(url: URL, error: unknown): GroundworkError {
  return new GroundworkError({
    code: 'SERVICE_UNAVAILABLE',
    message: `The gateway at ${url.origin}${url.pathname} did not answer: ${getRootMessage(error)}`,
    suggestion: 'Check the URL, and that "groundwork serve" is running there.',
  });
}
