import path from 'node:path';

type Env = Readonly<Record<string, string | undefined>>;

/** Matches the environment variables that configure proxies and CA certificates. */
export const NETWORK_VARIABLES =
  /^((HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|NODE_(EXTRA_CA_CERTS|USE_SYSTEM_CA|USE_ENV_PROXY))$/i;

export function filterEnv(env: Env, ...patterns: RegExp[]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && patterns.some((pattern) => pattern.test(name)) ? [[name, value]] : [],
    ),
  );
}

/**
 * Returns the variables whose names match `patterns`, and PATH without the directories that a checkout could control.
 */
export function createProcessEnv(env: Env, ...patterns: RegExp[]): Record<string, string> {
  const directories = (env.PATH ?? '/usr/bin:/bin')
    .split(path.delimiter)
    .filter((directory) => path.isAbsolute(directory) && !directory.endsWith('/node_modules/.bin'));
  return { ...filterEnv(env, ...patterns), PATH: directories.join(path.delimiter) };
}

/** Matches Azure's authentication variables. Foundry's API key shares their prefix, but is only for web search. */
export const AZURE_AUTH_VARIABLES = /^AZURE_(?!AI_FOUNDRY_)/;
