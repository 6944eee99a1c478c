/** A binary heap. The item with the lowest key comes out first. */
export class Heap<T> {
  readonly #keys: number[] = [];
  readonly #items: T[] = [];

  get size(): number {
    return this.#items.length;
  }

  get first(): T | undefined {
    return this.#items[0];
  }

  /** The key of `first`. There must be an item. */
  get firstKey(): number {
    return this.#keys[0]!;
  }

  push(key: number, item: T): void {
    const keys = this.#keys;
    const items = this.#items;
    let at = keys.length;
    for (let parent = (at - 1) >> 1; at > 0 && keys[parent]! > key; at = parent, parent = (at - 1) >> 1) {
      keys[at] = keys[parent]!;
      items[at] = items[parent]!;
    }
    keys[at] = key;
    items[at] = item;
  }

  pop(): T | undefined {
    const keys = this.#keys;
    const items = this.#items;
    const first = items[0];
    const key = keys.pop()!;
    const item = items.pop()!;
    if (items.length === 0) return first;
    let at = 0;
    for (let child = 1; child < keys.length; at = child, child = 2 * at + 1) {
      if (child + 1 < keys.length && keys[child + 1]! < keys[child]!) child++;
      if (keys[child]! >= key) break;
      keys[at] = keys[child]!;
      items[at] = items[child]!;
    }
    keys[at] = key;
    items[at] = item;
    return first;
  }
}
