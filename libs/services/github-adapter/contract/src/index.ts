export { createNonFastForwardError } from './errors';
export {
  createPublishRepository,
  createRepository,
  githubAdapter,
  githubAdapter as default,
  GitHubTarget,
  preparePush,
  pushFiles,
  pushHistory,
  stagePart,
} from './github-adapter';
