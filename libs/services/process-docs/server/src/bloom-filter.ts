const NGRAM_BYTES = 4;
const MIN_BITS_LOG2 = 8;
/**
 * The multiplier of Fibonacci hashing (2^32 divided by the golden ratio), which spreads similar n-grams over
 * all bits.
 */
const HASH_MULTIPLIER = 0x9e3779b1;

/** Returns the hash of each 4-byte n-gram. */
export function hashNGrams(bytes: Uint8Array): number[] {
  const hashes: number[] = [];
  forEachNGram(bytes, (hash) => hashes.push(hash));
  return hashes;
}

/**
 * A Bloom filter of a text's byte n-grams. It rejects nearly every text that lacks a phrase without scanning
 * it. Scanning every text would dominate the time of a search.
 */
export class BloomFilter {
  private readonly bits: Uint8Array;
  private readonly shift: number;

  constructor(bytes: Uint8Array) {
    const bitsLog2 = Math.max(MIN_BITS_LOG2, Math.ceil(Math.log2(bytes.length)));
    const bits = (this.bits = new Uint8Array(2 ** bitsLog2 / 8));
    const shift = (this.shift = 32 - bitsLog2);
    forEachNGram(bytes, (hash) => {
      const bit = hash >>> shift;
      bits[bit >>> 3] = (bits[bit >>> 3] ?? 0) | (1 << (bit & 7));
    });
  }

  /** Returns false only if the text certainly lacks one of the n-grams. */
  mayContain(hashes: readonly number[]): boolean {
    for (const hash of hashes) {
      const bit = hash >>> this.shift;
      if (((this.bits[bit >>> 3] ?? 0) & (1 << (bit & 7))) === 0) return false;
    }
    return true;
  }
}

function forEachNGram(bytes: Uint8Array, visit: (hash: number) => void): void {
  for (let index = 0, ngram = 0; index < bytes.length; index++) {
    ngram = (ngram << 8) | (bytes[index] ?? 0);
    if (index >= NGRAM_BYTES - 1) visit(Math.imul(ngram, HASH_MULTIPLIER));
  }
}
