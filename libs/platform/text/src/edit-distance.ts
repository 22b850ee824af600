/**
 * Returns the number of insertions, deletions, substitutions and adjacent transpositions that turn `from` into `to`.
 * Returns Infinity as soon as the distance is known to exceed `maxDistance`.
 */
export function getEditDistance(from: string, to: string, maxDistance = Infinity): number {
  if (Math.abs(from.length - to.length) > maxDistance) return Infinity;
  let secondPreviousRow: number[] = [];
  let previousRow: number[] = [];
  for (let column = 0; column <= to.length; column++) previousRow.push(column);

  for (let row = 1; row <= from.length; row++) {
    const currentRow = [row];
    let rowMinimum = row;
    for (let column = 1; column <= to.length; column++) {
      const isTransposition = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
      const distance = Math.min(
        (previousRow[column] ?? Infinity) + 1,
        (currentRow[column - 1] ?? Infinity) + 1,
        (previousRow[column - 1] ?? Infinity) + (from[row - 1] === to[column - 1] ? 0 : 1),
        isTransposition ? (secondPreviousRow[column - 2] ?? Infinity) + 1 : Infinity,
      );
      currentRow.push(distance);
      rowMinimum = Math.min(rowMinimum, distance);
    }
    if (rowMinimum > maxDistance) return Infinity;
    secondPreviousRow = previousRow;
    previousRow = currentRow;
  }
  const distance = previousRow[to.length] ?? Infinity;
  return distance > maxDistance ? Infinity : distance;
}
