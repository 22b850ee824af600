import { spawn } from 'node:child_process';
import type { IncomingHttpHeaders } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { GIT_ENVIRONMENT } from './repositories';

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly body?: string | Buffer;
}

export interface Received {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** Answers a request of git's smart HTTP protocol with the real `git http-backend`, which speaks CGI. */
export async function handleGitRequest(
  root: string,
  { method, url, headers, body }: Received,
): Promise<Reply> {
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...GIT_ENVIRONMENT,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'token',
      REQUEST_METHOD: method,
      PATH_INFO: url.pathname.toLowerCase(),
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers['content-type'],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: headers['content-encoding'],
      HTTP_GIT_PROTOCOL: headers['git-protocol']?.toString(),
    },
  });
  backend.stdin.on('error', () => undefined).end(body);
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const fields = [...output.toString('latin1', 0, end).matchAll(/^([\w-]+): (.*)/gm)];
  const { Status = '200', ...rest } = Object.fromEntries(
    fields.map(([, name = '', value = '']) => [name, value]),
  );
  return { status: Number.parseInt(Status), headers: rest, body: output.subarray(end + 4) };
}
