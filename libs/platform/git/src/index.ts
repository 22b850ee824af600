export { type Change, computeBlobId, diffFiles, type File, type Files, isSameFile } from './files';
export { Git } from './git';
export { listTips, type RefUpdate, type Tips, toBranchRef, updateRefs } from './refs';
export { parseRemote, type Remote } from './remote';
export { Repository } from './repository';
export { withTempRepository } from './temp-repository';
