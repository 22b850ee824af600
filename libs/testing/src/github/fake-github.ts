import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { serveOnLoopback } from '../loopback-server';
import { createStubCommand } from '../stub-command';
import { createGitHubMcpServer, type Site } from './mcp-tools';
import { Repositories } from './repositories';
import { handleGitRequest, type Received, type Reply } from './smart-http';

/** A fault to inject into one request. */
interface InjectedFault {
  /** A tool's name, `git push`, `git fetch`, or `git refs` for the listing that precedes either. */
  readonly on: string;
  /** Runs when the request arrives, as another user's change might. */
  readonly meanwhile?: () => void;
  /** Never respond, after executing the request or without executing it. */
  readonly silence?: 'done' | 'undone';
  /** Carry the request out, then close the connection without a response. */
  readonly disconnect?: boolean;
  /** The API's error that the MCP server reports, such as "401 Bad credentials". */
  readonly apiError?: string;
  readonly reply?: Reply;
}

const ToolCall = z.object({ method: z.literal('tools/call'), params: z.object({ name: z.string() }) });
const TOKEN_FORM = /^Bearer (gh[pous]_|github_pat_|[\da-f]{40}$)/;

/** GitHub on loopback: its hosted MCP server at /mcp/, and git over HTTP, both behind one token. */
export class FakeGitHub implements Site {
  readonly token = `ghp_${randomBytes(18).toString('hex')}`;
  readonly login = 'test-user';
  readonly organization = 'test-org';
  readonly repositories = new Repositories();
  readonly isPrivate = new Map<string, boolean>();
  /** Each fault applies once, to the next request of its kind. */
  readonly faults: InjectedFault[] = [];
  readonly requests: { kind: string; url: string; bytes: number }[] = [];
  url = '';
  stop = (): void => undefined;

  static async start(): Promise<FakeGitHub> {
    const github = new FakeGitHub();
    return Object.assign(
      github,
      await serveOnLoopback((request, response) => void github.serve(request, response)),
    );
  }

  /** The `github` section of config.yaml that points to this server. */
  get config(): { url: string; mcpUrl: string } {
    return { url: this.url, mcpUrl: `${this.url}/mcp/` };
  }

  /** The `github` section that uses a stdio server, as for Enterprise Server. */
  get localConfig(): { url: string; command: string[] } {
    const { command, args } = createStubCommand(new URL('local-server.main.ts', import.meta.url));
    return { url: this.url, command: [command, ...args] };
  }

  count(kind: string): number {
    return this.requests.filter((request) => request.kind === kind).length;
  }

  private async serve(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await buffer(message).catch(() => undefined);
    if (!body) return;
    const { method = 'GET', headers } = message;
    const request = { method, headers, body, url: new URL(message.url ?? '', this.url) };
    const kind = getRequestKind(request);
    this.requests.push({ kind, url: request.url.href, bytes: body.length });
    const index = this.faults.findIndex(({ on }) => on === kind);
    const [fault] = index < 0 ? [] : this.faults.splice(index, 1);
    fault?.meanwhile?.();
    if (fault?.silence === 'undone') return;
    const reply =
      fault?.reply ??
      (await (kind.startsWith('git ') ? this.answerGit(request) : this.answerMcp(request, fault?.apiError)));
    if (fault?.disconnect) response.destroy();
    else if (!fault?.silence) response.writeHead(reply.status, reply.headers).end(reply.body);
  }

  private async answerGit(request: Received): Promise<Reply> {
    const credential = Buffer.from(request.headers.authorization?.replace(/^Basic /i, '') ?? '', 'base64');
    if (!credential.toString().endsWith(`:${this.token}`))
      return { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' } };
    return handleGitRequest(this.repositories.root, request);
  }

  /** The server checks only a token's form. It is the API behind it that rejects a wrong one. */
  private async answerMcp({ method, url, headers, body }: Received, apiError?: string): Promise<Reply> {
    const { authorization } = headers;
    if (authorization === undefined) return { status: 401 };
    if (!TOKEN_FORM.test(authorization))
      return { status: 400, body: 'bad request: Authorization header is badly formatted' };
    if (method !== 'POST') return { status: 405 };
    const error = authorization === `Bearer ${this.token}` ? apiError : '401 Bad credentials';
    const handler = createMcpHandler(() => createGitHubMcpServer(this, error));
    const fields = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
    const response = await handler.fetch(
      new Request(url, { method, headers: fields, body: body.toString() }),
    );
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    };
  }
}

function getRequestKind({ url: { pathname }, body }: Received): string {
  if (pathname.startsWith('/mcp'))
    return ToolCall.safeParse(JSON.parse(body.toString() || '{}')).data?.params.name ?? 'mcp';
  if (pathname.endsWith('/git-receive-pack')) return 'git push';
  return pathname.endsWith('/git-upload-pack') ? 'git fetch' : 'git refs';
}
