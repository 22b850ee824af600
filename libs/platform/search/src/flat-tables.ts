// Indexing handles millions of small records. Objects and strings would take several times the time and
// memory.

/** A growable list of 32-bit integers that keeps its capacity when it is cleared. */
export class NumberList {
  items = new Int32Array(1024);
  length = 0;

  /** Appends `count` zeros, and returns the index of the first. */
  extend(count: number): number {
    const start = this.length;
    this.length += count;
    if (this.length > this.items.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.items);
      this.items = larger;
    }
    return start;
  }

  clear(): void {
    this.items.fill(0, 0, this.length);
    this.length = 0;
  }
}

/** A map from 64-bit hashes, passed as two 32-bit halves, to positive integers. */
export class HashTable {
  /** Each slot is a triple: the two halves of the hash, and the value. */
  private slots = new Int32Array(3 * 1024);
  private size = 0;

  /** Returns 0 if the key is absent. */
  get(first: number, second: number): number {
    return this.slots[this.findSlot(first, second) + 2] ?? 0;
  }

  /** The key must not be in the table yet. */
  add(first: number, second: number, value: number): void {
    if (++this.size * 5 > this.slots.length) this.grow();
    this.put(first, second, value);
  }

  clear(): void {
    this.slots.fill(0);
    this.size = 0;
  }

  private findSlot(first: number, second: number): number {
    const { slots } = this;
    let offset = 3 * ((second ^ (first >>> 8)) & (slots.length / 3 - 1));
    while (slots[offset + 2] !== 0 && (slots[offset] !== first || slots[offset + 1] !== second)) {
      offset = offset + 3 === slots.length ? 0 : offset + 3;
    }
    return offset;
  }

  private put(first: number, second: number, value: number): void {
    const offset = this.findSlot(first, second);
    this.slots[offset] = first;
    this.slots[offset + 1] = second;
    this.slots[offset + 2] = value;
  }

  private grow(): void {
    const oldSlots = this.slots;
    this.slots = new Int32Array(2 * oldSlots.length);
    for (let offset = 0; offset < oldSlots.length; offset += 3) {
      if (oldSlots[offset + 2])
        this.put(oldSlots[offset] ?? 0, oldSlots[offset + 1] ?? 0, oldSlots[offset + 2] ?? 0);
    }
  }
}

/** The initial value of both halves of a hash. Each half is then updated with one character at a time. */
export const HASH_SEED = 0x811c9dc5 | 0;

export function updateFirstHash(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

export function updateSecondHash(hash: number, code: number): number {
  const mixed = Math.imul(hash ^ code, 0x5bd1e995);
  return mixed ^ (mixed >>> 15);
}
