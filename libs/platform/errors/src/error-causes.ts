/** Returns `error` followed by each of its causes, ending with the root cause. */
export function getCauseChain(error: unknown): Error[] {
  const chain: Error[] = [];
  for (let current = error; Error.isError(current) && !chain.includes(current);) {
    chain.push(current);
    // A connection to a host with several addresses fails with an AggregateError, which has one error per address.
    current = 'errors' in current && Array.isArray(current.errors) ? current.errors[0] : current.cause;
  }
  return chain;
}

/** Returns the message of the root cause, which is more specific than a wrapper's, such as "fetch failed". */
export function getRootMessage(error: unknown): string {
  return getCauseChain(error).at(-1)?.message ?? String(error);
}
