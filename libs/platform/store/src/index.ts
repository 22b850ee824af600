export { createBackup, SIGN_IN_STORE } from './back-up';
export type { Blobs } from './blobs';
export { checkStoreFiles } from './check-store-files';
export type { Collection, StoredRecord } from './collection';
export type { JobQueue, JobStatus } from './job-queue';
export type { Job } from './leased-job';
export { listStoredServices } from './open-storage';
export { restoreBackup } from './restore';
export { Store } from './store';
