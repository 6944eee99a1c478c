/** The first number from `low` that passes a test which all later ones pass too; or `high`, if none below it does. */
export function firstWhere(low: number, high: number, test: (at: number) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
