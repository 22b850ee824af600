/** Returns a key that is equal for texts that differ only in case or whitespace. */
export function toTextKey(text: string): string {
  return text.normalize().toLowerCase().replace(/\s+/g, ' ').trim();
}

/** Keeps the first item for each key. */
export function deduplicateByKey<Item>(items: readonly Item[], getKey: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(getKey(item)).size);
}
