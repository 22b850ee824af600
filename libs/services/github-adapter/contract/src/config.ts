import { defineConfig, HostAsUrl, isPrivateChannel, Seconds } from '@groundwork/contracts';
import * as z from 'zod';

/** The token is sent to this URL, so it must not cross a network unencrypted. */
const TokenUrl = z.url({ protocol: /^https?$/, abort: true }).refine((url) => {
  const { username, password } = new URL(url);
  return isPrivateChannel(url) && username + password === '';
}, 'must be an https address with no credential in it');

/** GitHub's own tools also accept a bare host name in GITHUB_HOST. */
const GitHubHost = HostAsUrl.pipe(TokenUrl);

const GitHubConfig = z
  .strictObject({
    url: TokenUrl.optional().describe('The web URL of the GitHub instance: `https://github.com` by default.'),
    mcpUrl: TokenUrl.optional().describe("The URL of the instance's MCP server, if it is not the default."),
    command: z
      .array(z.string().min(1))
      .min(1)
      .optional()
      .describe("The command that runs GitHub's MCP server on stdio, instead of the hosted server."),
    timeoutSeconds: Seconds.default(20).describe(
      'The idle timeout of a GitHub request, after which Groundwork checks whether it took effect.',
    ),
  })
  .refine(({ mcpUrl, command }) => !(mcpUrl && command), 'takes mcpUrl or command, not both')
  // A custom MCP server implies a self-hosted GitHub, whose token must not be sent to github.com.
  .refine(({ url, mcpUrl, command }) => url ?? !(mcpUrl ?? command), 'needs url beside mcpUrl or command');

export const config = defineConfig({
  sections: { github: GitHubConfig.prefault({}) },
  resolve: ({ github }, context) => ({
    github: { ...github, url: context.readVariable('GITHUB_HOST', GitHubHost) ?? github.url },
  }),
});
