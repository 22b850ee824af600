export { GLOBSTAR, matchesSequence } from './glob';
export { IgnoreFilter } from './ignore-filter';
export { IgnoreScope, readIgnoreFile } from './ignore-scope';
export type { Repository } from './repository';
export { isOtherWorktree } from './worktrees';
