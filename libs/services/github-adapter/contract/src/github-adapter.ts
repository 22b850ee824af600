import { defineContract, defineService, defineTool } from '@groundwork/contracts';
import * as z from 'zod';
import { config } from './config';

const service = 'github-adapter';

// These are refinements because a pattern would be repeated in every listing of the tools.
const Owner = z
  .string()
  .refine((name) => /^[a-z\d][\w-]{0,99}$/i.test(name), 'must be the login of a user or an organization');

/** GitHub silently rewrites any other name. */
const Name = z
  .string()
  .refine(
    (name) => /^[\w.-]{1,100}$/.test(name) && !/^\.\.?$|\.git$/i.test(name),
    'must be up to 100 letters, digits, ".", "-" or "_", with no owner and no ".git"',
  );

const NOT_IN_A_BRANCH =
  /[\p{Cc} ~^:?*[\\]|\.\.|@\{|^-|^refs\/|^(@|HEAD|)$|(^|\/)[./]|(\.lock|\/|\.)$|\.lock\//u;
const Branch = z
  .string()
  .refine((name) => name.length <= 244 && !NOT_IN_A_BRANCH.test(name), 'must be the name of a git branch');

const FilePath = z
  .string()
  .refine(
    (path) => path.split('/').every((part) => !/^(\.{0,2}|\.git)$|[\\\p{Cc}]/iu.test(part)),
    'must be a path inside the repository, such as src/main.js',
  );

const Commit = z.string().regex(/^[\da-f]{40}$/);

export const createRepository = defineTool({
  service,
  name: 'create_repository',
  command: 'github create <name>',
  description: 'Create an empty GitHub repository. To put a project on GitHub, use publish_project.',
  effect: 'write',
  timeoutClass: 'repository',
  openWorld: true,
  input: z.object({
    name: Name.describe('The repository, without its owner.'),
    description: z.string().max(350).optional().describe('A one-line summary.'),
    organization: Owner.optional().describe("Owner. Default: the token's user."),
    private: z.boolean().default(true).describe('Make it private.'),
  }),
  output: z.object({
    owner: z.string(),
    repo: z.string(),
    url: z.string(),
    cloneUrl: z.string(),
    private: z.boolean(),
  }),
});

export const pushFiles = defineTool({
  service,
  name: 'push_files',
  command: 'github push <owner> <repo>',
  localFiles: 'files',
  description:
    'Add or replace text files in a GitHub repository, in one commit. For a whole project, use publish_project.',
  effect: 'destructive',
  timeoutClass: 'repository',
  openWorld: true,
  input: z.object({
    owner: Owner.describe('User or organization.'),
    repo: Name.describe('The repository.'),
    branch: Branch.optional().describe('New or existing. Omit for the default branch.'),
    message: z.string().trim().min(1).describe('The commit message.'),
    files: z
      .array(z.strictObject({ path: FilePath, content: z.string() }))
      .min(1)
      .refine(
        (files) => new Set(files.map(({ path }) => path)).size === files.length,
        'must not repeat a path',
      )
      .describe('Whole text files.'),
  }),
  output: z.object({ branch: z.string(), commit: z.string(), url: z.string(), files: z.int() }),
});

const permission = { tool: 'publish_project' };
export const GitHubTarget = z.object({ owner: Owner, repo: Name, branch: Branch });
export type GitHubTarget = z.infer<typeof GitHubTarget>;

/** `createRepository`, for a caller who may only publish. */
export const createPublishRepository = defineContract({
  service,
  name: 'create_to_publish',
  permission,
  effect: 'write',
  timeoutClass: 'repository',
  input: createRepository.input,
  output: createRepository.output,
});

/** Returns a branch's head and the size limits of a push. Fails unless the token has push access. */
export const preparePush = defineContract({
  service,
  name: 'prepare_push',
  permission,
  effect: 'read',
  input: GitHubTarget,
  output: z.object({
    url: z.string(),
    head: Commit.optional(),
    /** The maximum number of bundle bytes in one request. */
    partBytes: z.int().positive(),
    bundleBytes: z.int().positive(),
  }),
});

/** Stores a chunk of a bundle for `pushHistory`, which any replica may handle. */
export const stagePart = defineContract({
  service,
  name: 'stage_part',
  permission,
  effect: 'write',
  timeoutClass: 'repository',
  input: z.object({ base64: z.string() }),
  output: z.object({ part: z.string() }),
});

/** Fast-forwards a branch to `commit`, and never force-pushes. The bundle is the staged parts in order, then `base64`. */
export const pushHistory = defineContract({
  service,
  name: 'push_history',
  permission,
  effect: 'write',
  timeoutClass: 'repository',
  input: GitHubTarget.extend({ commit: Commit, parts: z.array(z.string()), base64: z.string() }),
  output: z.object({}),
});

export const githubAdapter = defineService({
  name: service,
  instructions:
    'create_repository writes to GitHub: use it only when the user asks. push_files writes to GitHub: use it only when the user asks.',
  tools: [createRepository, pushFiles],
  config,
});
