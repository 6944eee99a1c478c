/** Adds a number to a binary heap whose least is first. */
export function heapPush(heap: number[], item: number): void {
  let at = heap.length;
  for (; at > 0 && heap[(at - 1) >> 1]! > item; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1]!;
  heap[at] = item;
}

/** Takes the least number from a heap that is not empty. */
export function heapPop(heap: number[]): number {
  const least = heap[0]!;
  const item = heap.pop()!;
  if (heap.length === 0) return least;
  let at = 0;
  for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.length && heap[child + 1]! < heap[child]!) child++;
    if (heap[child]! >= item) break;
    heap[at] = heap[child]!;
  }
  heap[at] = item;
  return least;
}
