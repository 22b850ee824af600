import type { Envelope } from '@groundwork/contracts';

export const EXIT_CODES = { success: 0, failed: 1, usage: 2, interrupted: 130 } as const;

export function getExitCode(envelope: Envelope): number {
  if (envelope.success) return EXIT_CODES.success;
  if (envelope.error.code === 'CANCELLED') return EXIT_CODES.interrupted;
  return envelope.error.code === 'VALIDATION_ERROR' ? EXIT_CODES.usage : EXIT_CODES.failed;
}
