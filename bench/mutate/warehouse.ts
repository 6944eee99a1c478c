/** The module that both tools mutate. */

export interface Line {
  item: string;
  count: number;
}

export interface Product {
  cents: number;
  grams: number;
  stock: number;
}

export class Shelf {
  readonly #products = new Map<string, Product>();

  async get(item: string): Promise<Product | undefined> {
    const product = this.#products.get(item);
    return product && { ...product };
  }

  async put(item: string, product: Product): Promise<void> {
    if (product.stock < 0) throw new RangeError("stock cannot be negative");
    this.#products.set(item, { ...product });
  }
}

/** One line for each item, in the order of their names. */
export function merge(lines: Line[]): Line[] {
  const counts = new Map<string, number>();
  for (const { item, count } of lines.filter((line) => line.count > 0)) {
    const name = item.trim().toLowerCase();
    counts.set(name, (counts.get(name) ?? 0) + count);
  }
  return [...counts.keys()].sort().map((item) => ({ item, count: counts.get(item)! }));
}

export function discount(cents: number, count: number, isMember: boolean): number {
  let percent = 0;
  if (count >= 10) percent = 10;
  else if (count >= 5) percent = 5;
  if (isMember && cents > 2000) percent += 5;
  return Math.floor((cents * percent) / 100);
}

export function postage(grams: number, cents: number): number {
  if (grams === 0 || cents >= 10_000) return 0;
  let [total, left] = [0, grams];
  while (left > 0) {
    total += left > 1000 ? 700 : 400;
    left -= 2000;
  }
  return Math.min(total, 2500);
}

export class Warehouse {
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly shelf: Shelf) {}

  /** The price of an order, or `undefined` if any of it is out of stock. */
  order(lines: Line[], isMember: boolean): Promise<number | undefined> {
    const result = this.#turn.then(() => this.#fill(merge(lines), isMember));
    this.#turn = result.catch(() => undefined);
    return result;
  }

  async #fill(lines: Line[], isMember: boolean): Promise<number | undefined> {
    const products = await Promise.all(lines.map(({ item }) => this.shelf.get(item)));
    if (lines.some(({ count }, at) => (products[at]?.stock ?? 0) < count)) return undefined;
    let [cents, grams] = [0, 0];
    for (const [at, { item, count }] of lines.entries()) {
      const product = products[at]!;
      await this.shelf.put(item, { ...product, stock: product.stock - count });
      const price = product.cents * count;
      cents += price - discount(price, count, isMember);
      grams += product.grams * count;
    }
    return cents + postage(grams, cents);
  }
}
