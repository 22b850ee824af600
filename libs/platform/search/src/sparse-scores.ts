/** Scores for a subset of the documents or rows, sorted by id. An id is a document index or a row index. */
export class SparseScores {
  constructor(
    readonly ids: Int32Array,
    readonly scores: Float32Array,
  ) {}

  get size(): number {
    return this.ids.length;
  }

  /** Returns 0 if `id` has no score. */
  getScore(id: number): number {
    const index = this.findLowerBound(id);
    return this.ids[index] === id ? (this.scores[index] ?? 0) : 0;
  }

  /** Returns the index of the first entry whose id is at least `id`. */
  findLowerBound(id: number): number {
    const { ids } = this;
    let low = 0;
    for (let high = ids.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((ids[middle] ?? 0) < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
