/** Prompts use stderr, so that stdout can be piped. */
export function canPromptUser(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}
