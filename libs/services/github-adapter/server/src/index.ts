export { GitHubAdapterModule as default } from './github-adapter.module';
