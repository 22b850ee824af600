import { defineTool } from '@groundwork/contracts';
import { GitHubTarget } from '@groundwork/github-adapter/contract';
import * as z from 'zod';
import { ITERATION_TIMEOUT } from './config';
import { ProjectSummary } from './project';

const { owner, repo, branch } = GitHubTarget.shape;

/** Where to publish. */
export const Destination = z.object({
  repo: repo.optional().describe('GitHub repository to create. Default: project name.'),
  organization: owner.optional().describe('GitHub organization to publish in.'),
  remote: z.string().trim().min(1).optional().describe('A git URL to push to, instead of GitHub.'),
});
export type Destination = z.infer<typeof Destination>;

export const publishProject = defineTool({
  service: 'poc-runner',
  name: 'publish_project',
  command: 'project publish <name>',
  description:
    'Push a project to a new GitHub repository or a git remote. Later, the name alone pushes there again.',
  effect: 'write',
  timeoutClass: ITERATION_TIMEOUT,
  openWorld: true,
  input: z.object({
    name: z.string().min(1).describe('The project.'),
    ...Destination.shape,
    private: z.boolean().optional().describe('Make a new repository private (the default).'),
    branch: branch.optional().describe('The target branch. Initially the checked-out one.'),
    skipSecretCommits: z.boolean().optional().describe('Omit old commits that contain a secret.'),
  }),
  output: z.object({
    name: z.string(),
    url: z.string(),
    branch: z.string(),
    commit: z.string().describe('The head of the branch after the push.'),
    created: z.boolean().describe('Whether this call created the repository.'),
    pushed: z.boolean().describe('False when the branch was already at the commit.'),
    private: z
      .boolean()
      .optional()
      .describe('The visibility that the repository was created with. Unset for a git remote.'),
    tests: ProjectSummary.shape.status.describe('The SHA of the commit that was sent.'),
    skippedCommits: z.array(z.string()),
  }),
});
