import * as z from 'zod';

export const ErrorCode = z.enum([
  'VALIDATION_ERROR',
  'PROCESS_NOT_FOUND',
  'CHECKLIST_NOT_FOUND',
  'PROJECT_NOT_FOUND',
  'TEMPLATE_NOT_FOUND',
  'DISCOVERY_NOT_FOUND',
  'AMBIGUOUS_NAME',
  'ALREADY_EXISTS',
  'NOT_CONFIGURED',
  'AUTH_FAILED',
  'FORBIDDEN',
  'CONSENT_REQUIRED',
  'RATE_LIMITED',
  'TOO_LARGE',
  'TIMEOUT',
  'CANCELLED',
  'SERVICE_UNAVAILABLE',
  'STORAGE_FAILED',
  'UPSTREAM_FAILED',
  'BUILD_FAILED',
  'DEPLOY_FAILED',
  'WRANGLER_AUTH_EXPIRED',
  'INTERNAL_ERROR',
]);
export type ErrorCode = z.infer<typeof ErrorCode>;

export const ErrorPayload = z.object({
  code: ErrorCode,
  message: z.string(),
  suggestion: z.string(),
  details: z.unknown().optional(),
});
export type ErrorPayload = z.infer<typeof ErrorPayload>;
