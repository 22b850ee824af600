export { DirectoryWatcher } from './directory-watcher';
export { getStatsVersion, MARKDOWN_FILE, resolveRealDirectory } from './file-metadata';
export { findUndecodableLine } from './find-undecodable-line';
export { resolvePackagePath } from './package-path';
export { isRootOrHome, isWithin, resolvePath } from './paths';
export { readPlainFile, readUnlinkedFile } from './read-plain-file';
export { checkStateDirectory, ensureStateDirectory } from './state-directory';
export {
  createStorageError,
  findDiskError,
  findDiskErrorInOutput,
  getErrorCode,
  probeDirectory,
} from './storage-error';
export { removeDirectory, withTempDirectory } from './temp-directory';
export { decodeText, encodeTextLike } from './text-encoding';
export { readTextFile, replaceTextFile, resolveRealPath } from './text-file';
