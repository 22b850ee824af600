export {
  CorruptDatabaseError,
  Database,
  FILE_SUFFIXES,
  isCorrupt,
  isFileSystemError,
  isStatementError,
  PAGE_BYTES,
} from './database';
