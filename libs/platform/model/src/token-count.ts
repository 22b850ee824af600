const CHARACTERS_PER_TOKEN = 4;

/** Estimates from the size of `content` if `reportedCount` is missing or 0, so that a token budget still applies. */
export function countTokens(reportedCount: number | undefined, content: unknown): number {
  if (reportedCount) return reportedCount;
  return Math.ceil(JSON.stringify(content ?? '').length / CHARACTERS_PER_TOKEN);
}
