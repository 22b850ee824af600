export { findLeaks } from './find-leaks';
export { findSecrets } from './find-secrets';
export { maskSecrets } from './mask-secrets';
export type { Secret } from './secret';
export { isSecretFile } from './secret-files';
