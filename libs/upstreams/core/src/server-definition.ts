export interface StdioTransportConfig {
  readonly type: 'stdio';
  readonly command: string;
  readonly args: readonly string[];
  /** Added to a short allowlist of inherited variables. The rest of this process's environment is not inherited. */
  readonly env: Readonly<Record<string, string>>;
  readonly cwd?: string;
}

export interface HttpTransportConfig {
  /** `http` falls back to `sse` when the server rejects Streamable HTTP, as editors do. */
  readonly type: 'http' | 'sse';
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** The OAuth client that `groundwork login` signs in with, where the server registers none. */
  readonly clientId?: string;
  /** The scopes that `groundwork login` requests, instead of those that the server names. */
  readonly scopes?: readonly string[];
  readonly callbackPort?: number;
}

/** The connection settings of an upstream server, with all variables expanded. */
export interface ServerDefinition {
  readonly name: string;
  readonly transport: StdioTransportConfig | HttpTransportConfig;
  /** Values to mask wherever the server's output, such as its stderr, reaches a log or an error. */
  readonly secrets: readonly string[];
  /** From the MCP client's file, where the user may already have disabled tools. */
  readonly enabledTools?: readonly string[];
  readonly disabledTools?: readonly string[];
  /** From the MCP client's file. `config.yaml` overrides it. */
  readonly timeoutSeconds?: number;
}

export function maskSecrets(text: string, { secrets }: ServerDefinition): string {
  return secrets
    .filter(Boolean)
    .toSorted((a, b) => b.length - a.length)
    .reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
}

/** An Authorization header in the entry takes precedence: a stored login never replaces it. */
export function acceptsLogin({ headers }: HttpTransportConfig): boolean {
  return !Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');
}
