export { ConcurrencyLimiter } from './concurrency-limiter';
export { GuardedPipeline } from './guarded-pipeline';
export {
  createForbiddenError,
  DEFAULT_PROJECT,
  getPermissions,
  isOperator,
  isSubjectToAccessRules,
  type Permissions,
} from './permissions';
export { RateLimiter } from './rate-limiter';
export { grantsTool } from './tool-patterns';
