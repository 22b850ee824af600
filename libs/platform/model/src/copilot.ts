import { createRequire } from 'node:module';
import path from 'node:path';
import { raceWithSignal } from '@groundwork/async';
import { GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { ensureStateDirectory, resolvePath } from '@groundwork/files';
import { createProcessEnv, NETWORK_VARIABLES } from '@groundwork/processes';
import type { Endpoint } from './endpoint';
import { requireFinished } from './finish-reason';
import type { GenerateText, GenerationRequest } from './generation';
import type { ModelSettings } from './model';
import { createModelError } from './model-error';
import { countTokens } from './token-count';

const SDK_PACKAGE = '@github/copilot-sdk';
const AUTH_ENV_PATTERN = /^(HOME|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|GH_(HOST|CONFIG_DIR)|COPILOT_\w+)$/;

/** The fallback for session errors without `statusCode`; `errorType` is always set. */
const STATUS_BY_ERROR_TYPE: Readonly<Record<string, number>> = {
  authentication: 401,
  authorization: 403,
  quota: 402,
  rate_limit: 429,
};

/** The subset of the SDK that this file uses. The SDK is not a dependency, so its types are unavailable. */
interface Sdk {
  readonly CopilotClient: new (options: object) => Client;
}

interface Client {
  start(): Promise<void>;
  createSession(options: object): Promise<Session>;
  deleteSession(id: string): Promise<void>;
  forceStop(): Promise<void>;
}

interface Session {
  readonly sessionId: string;
  on(
    event: 'assistant.usage',
    listener: (event: {
      data: { inputTokens?: number; outputTokens?: number; finishReason?: string };
    }) => void,
  ): void;
  on(
    event: 'session.error',
    listener: (event: { data: { statusCode?: number; errorType: string } }) => void,
  ): void;
  sendAndWait(
    message: { prompt: string },
    timeoutMs: number,
  ): Promise<{ data: { content: string } } | undefined>;
}

export function createCopilotGenerator(endpoint: Endpoint, settings: ModelSettings): GenerateText {
  const { CopilotClient } = loadSdk(settings);
  return async (request) => {
    const directory = ensureStateDirectory(settings, 'copilot');
    const client = new CopilotClient({
      // In any other mode the model gets a shell and the user's files.
      mode: 'empty',
      baseDirectory: directory,
      workingDirectory: directory,
      ...(endpoint.url ? { useLoggedInUser: false } : { gitHubToken: endpoint.key }),
      env: {
        ...createProcessEnv(settings.variables, NETWORK_VARIABLES, AUTH_ENV_PATTERN),
        COPILOT_TELEMETRY_DISABLED: 'true',
        ...(endpoint.url && { COPILOT_OFFLINE: 'true' }),
      },
    });
    let status: number | undefined;
    let finishReason: string | undefined;
    let outputTokens = 0;
    const runSession = async (): Promise<string> => {
      const session = await client.createSession(createSessionOptions(endpoint, request));
      session.on(
        'session.error',
        ({ data }) => (status = data.statusCode ?? STATUS_BY_ERROR_TYPE[data.errorType]),
      );
      session.on('assistant.usage', ({ data }) => {
        ({ finishReason } = data);
        outputTokens += data.outputTokens ?? 0;
        request.onTokens({
          input: countTokens(data.inputTokens, [request.instructions, request.prompt]),
          output: data.outputTokens ?? 0,
        });
      });
      const reply = await session.sendAndWait(
        { prompt: request.prompt },
        settings.model.timeoutSeconds * 1000,
      );
      if (outputTokens === 0)
        request.onTokens({ input: 0, output: countTokens(undefined, reply?.data.content) });
      await client.deleteSession(session.sessionId);
      return reply?.data.content ?? '';
    };
    let text: string;
    try {
      await client.start();
      text = await raceWithSignal(runSession(), request.signal);
    } catch (error) {
      throw createModelError(endpoint, status, getRootMessage(error));
    } finally {
      await client.forceStop();
    }
    requireFinished(endpoint.name, finishReason);
    return text;
  };
}

function createSessionOptions(
  { name, url, key, usesResponsesApi }: Endpoint,
  { instructions, tools }: GenerationRequest,
): object {
  return {
    model: name,
    ...(url && {
      provider: {
        type: 'openai',
        baseUrl: url,
        apiKey: key,
        wireApi: usesResponsesApi ? 'responses' : 'completions',
      },
    }),
    systemMessage: { mode: 'replace', content: instructions },
    availableTools: tools.map((tool) => `custom:${tool.name}`),
    tools: tools.map((tool) => ({
      name: tool.name,
      description: tool.description,
      parameters: tool.inputSchema,
      skipPermission: true,
      defer: 'never',
      handler: (input: unknown) => tool.call(input),
    })),
    onPermissionRequest: () => ({ kind: 'reject' }),
  };
}

/** Never resolves the SDK from the working directory, which is an untrusted checkout. */
function loadSdk({ model, home }: ModelSettings): Sdk {
  const directory = resolvePath(home, model.sdk ?? '.');
  const require = createRequire(path.join(directory, 'package.json'));
  try {
    return require(path.join(directory, 'node_modules', SDK_PACKAGE)) as Sdk;
  } catch (error) {
    throw new GroundworkError(
      {
        code: 'NOT_CONFIGURED',
        message: `The Copilot SDK could not be loaded from ${directory}.`,
        suggestion: `Run "npm install --prefix . ${SDK_PACKAGE}" in that directory, or set model.sdk in config.yaml to another directory.`,
      },
      { cause: error },
    );
  }
}
