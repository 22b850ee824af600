import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Repositories } from './repositories';

export interface Site {
  readonly url: string;
  readonly login: string;
  readonly organization: string;
  readonly repositories: Repositories;
  /** Whether each repository that the tool created is private. */
  readonly isPrivate: Map<string, boolean>;
}

const NewRepository = z.object({
  name: z.string(),
  description: z.string().optional(),
  organization: z.string().optional(),
  private: z.boolean().default(true),
  autoInit: z.boolean().optional(),
});

const Push = z.object({
  owner: z.string(),
  repo: z.string(),
  branch: z.string(),
  message: z.string(),
  files: z.array(z.strictObject({ path: z.string(), content: z.string() })),
});

const json = (value: object): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(value) }],
});
const failed = (text: string): CallToolResult => ({ content: [{ type: 'text', text }], isError: true });

/** Three tools of github-mcp-server 1.10, with its replies. With `apiError`, each fails as when the API answers so. */
export function createGitHubMcpServer(site: Site, apiError?: string): McpServer {
  const { url, login, repositories } = site;
  const server = new McpServer(
    { name: 'github-mcp-server', version: '1.10.1' },
    { capabilities: { tools: { listChanged: false } } },
  );
  const refused = (step: string, request: string, error = apiError): CallToolResult => {
    const cause = /^\d{3} /.test(error ?? '')
      ? `${request.replace(' ', ` ${url}/api/v3`)}: ${error ?? ''} []`
      : error;
    return failed(`failed to ${step}: ${cause ?? ''}`);
  };
  const annotations = { readOnlyHint: false, idempotentHint: false };

  server.registerTool('get_me', { annotations: { readOnlyHint: true } }, () =>
    apiError
      ? refused('get user', 'GET /user')
      : json({ login, id: 1, profile_url: `${url}/${login}`, avatar_url: `${url}/avatars/1`, details: {} }),
  );

  server.registerTool('create_repository', { inputSchema: NewRepository, annotations }, (input) => {
    const request = input.organization ? `POST /orgs/${input.organization}/repos` : 'POST /user/repos';
    const name = `${input.organization ?? login}/${input.name}`;
    if (apiError) return refused('create repository', request);
    if (input.organization && input.organization.toLowerCase() !== site.organization)
      return refused('create repository', request, '404 Not Found');
    if (repositories.has(name)) {
      return failed(
        'failed to create repository: Repository creation failed.\nRepository.name (custom): name already exists on this account',
      );
    }
    repositories.create(name);
    site.isPrivate.set(name, input.private);
    return json({ id: String(site.isPrivate.size), url: `${url}/${name}` });
  });

  server.registerTool(
    'push_files',
    { inputSchema: Push, annotations },
    ({ owner, repo, branch, message, files }) => {
      const name = `${owner}/${repo}`;
      if (apiError) return refused('get branch reference', `GET /repos/${name}/git/ref/heads/${branch}`);
      if (!repositories.has(name)) {
        const step = 'create branch from default: failed to resolve default branch';
        return refused(step, `GET /repos/${name}`, '404 Not Found');
      }
      const sha = repositories.commit(name, branch, message, files);
      const api = `${url}/api/v3/repos/${name}/git`;
      return json({
        ref: `refs/heads/${branch}`,
        url: `${api}/refs/heads/${branch}`,
        object: { type: 'commit', sha, url: `${api}/commits/${sha}` },
      });
    },
  );
  return server;
}
