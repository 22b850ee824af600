import type { Settings } from '@groundwork/config';
import { GroundworkError, LOOPBACK_HOSTS } from '@groundwork/contracts';

const API_KEY_VARIABLE = 'GROUNDWORK_MODEL_API_KEY';
const OPENAI_HOST = /(^|\.)api\.openai\.com$/;
const AZURE_HOST = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us)$/;

type Provider = NonNullable<Settings['model']['provider']>;

const PROVIDER_DEFAULTS: Record<Provider, { readonly url?: string; readonly keyVariable?: string }> = {
  openai: { url: 'https://api.openai.com/v1', keyVariable: 'OPENAI_API_KEY' },
  ollama: { url: 'http://127.0.0.1:11434/v1' },
  anthropic: { url: 'https://api.anthropic.com/v1', keyVariable: 'ANTHROPIC_API_KEY' },
  azure: { keyVariable: 'AZURE_OPENAI_API_KEY' },
  copilot: {},
};

export interface Endpoint {
  readonly provider: Provider;
  readonly name: string;
  /** Empty for Copilot-hosted models, whose URL the SDK resolves. */
  readonly url: string;
  readonly key: string | undefined;
  readonly keyVariable: string;
  /** Whether to use OpenAI's Responses API instead of Chat Completions. */
  readonly usesResponsesApi: boolean;
}

export function resolveEndpoint({
  model,
  variables,
}: Pick<Settings, 'model' | 'variables'>): Endpoint | undefined {
  const { provider, name } = model;
  if (provider === undefined) return undefined;
  if (name === undefined) throw createConfigError('model.name is not set.', 'Set model.name in config.yaml.');
  const defaults = PROVIDER_DEFAULTS[provider];
  const url = model.url === undefined ? (defaults.url ?? '') : toBaseUrl(provider, new URL(model.url));
  if (provider === 'azure' && !url)
    throw createConfigError(
      'model.url is not set, and the provider "azure" requires it.',
      'Set model.url to https://<resource>.openai.azure.com.',
    );

  // OPENAI_API_KEY must not be sent to another OpenAI-compatible endpoint.
  const providerKeyVariable = provider === 'azure' || url === defaults.url ? defaults.keyVariable : undefined;
  const keyVariable =
    API_KEY_VARIABLE in variables ? API_KEY_VARIABLE : (providerKeyVariable ?? API_KEY_VARIABLE);
  const key = variables[keyVariable]?.trim();
  if (key === undefined && providerKeyVariable)
    throw createConfigError(`The model API key ${keyVariable} is not set.`, `Set ${keyVariable}.`);
  if (key !== undefined && !/^[!-~]+$/.test(key))
    throw createConfigError(
      `${keyVariable} contains whitespace or non-ASCII characters.`,
      `Correct ${keyVariable}.`,
    );
  if (key !== undefined && url.startsWith('http:') && !LOOPBACK_HOSTS.includes(new URL(url).hostname))
    throw createConfigError(
      `model.url uses http, so ${keyVariable} would be sent unencrypted.`,
      `Use https in model.url, or unset ${keyVariable}.`,
    );
  return {
    provider,
    name,
    url,
    key,
    keyVariable,
    usesResponsesApi: usesResponsesApi(provider, model.url ?? url),
  };
}

/**
 * OpenAI's reasoning models reject tools on Chat Completions, but many compatible servers implement only that
 * API.
 */
function usesResponsesApi(provider: Provider, configuredUrl: string): boolean {
  const url = URL.parse(configuredUrl);
  if (!url || provider === 'anthropic') return false;
  if (provider === 'azure' || OPENAI_HOST.test(url.hostname) || /\/responses\/*$/.test(url.pathname))
    return true;
  // Azure also hosts other vendors' models, and the full path selects Chat Completions for those.
  return AZURE_HOST.test(url.hostname) && !/\/chat\/completions\/*$/.test(url.pathname);
}

/** Normalizes `url`, which may be an origin, a base URL or a full request URL. */
function toBaseUrl(provider: Provider, url: URL): string {
  if (url.username || url.password)
    throw createConfigError(
      'model.url contains a user name or password.',
      `Remove the credential from model.url, and set ${API_KEY_VARIABLE}.`,
    );
  const base = url.pathname.replace(/(\/(chat\/completions|responses|messages))?\/*$/, '');
  if (provider === 'azure') return `${url.origin}${base.replace(/\/openai(\/.*)?$/, '')}/openai/v1`;
  return `${url.origin}${base || '/v1'}`;
}

function createConfigError(message: string, suggestion: string): GroundworkError {
  return new GroundworkError({ code: 'NOT_CONFIGURED', message, suggestion });
}
