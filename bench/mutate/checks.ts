/** The checks that both tools run, each on the same generated inputs. */
import fc from "fast-check";
import { discount, type Line, merge, postage, Shelf, Warehouse } from "./warehouse.js";

export interface Input {
  lines: Line[];
  isMember: boolean;
}

export const input: fc.Arbitrary<Input> = fc.record({
  lines: fc.array(
    fc.record({ item: fc.constantFrom("nail", " Nail", "saw", "glue"), count: fc.integer({ min: 0, max: 12 }) }),
    { maxLength: 3 },
  ),
  isMember: fc.boolean(),
});

const PRODUCTS = { nail: { cents: 30, grams: 5, stock: 20 }, saw: { cents: 1500, grams: 600, stock: 10 } };

async function stocked(): Promise<Shelf> {
  const shelf = new Shelf();
  for (const [item, product] of Object.entries(PRODUCTS)) await shelf.put(item, product);
  return shelf;
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
const countOf = (lines: Line[], name: string): number =>
  lines.reduce((sum, { item, count }) => sum + (item.trim().toLowerCase() === name ? count : 0), 0);

export const CHECKS: Record<string, (input: Input) => boolean | Promise<boolean>> = {
  "merging keeps each item's count": ({ lines }) =>
    same(
      merge(lines),
      ["glue", "nail", "saw"].map((item) => ({ item, count: countOf(lines, item) })).filter(({ count }) => count > 0),
    ),

  "discounts follow the table": () =>
    same(
      [discount(1000, 4, true), discount(1000, 5, false), discount(3000, 10, true), discount(3000, 1, false)],
      [0, 50, 450, 0],
    ),

  "postage follows the table": () =>
    same(
      [postage(0, 1), postage(1000, 1), postage(2001, 1), postage(9000, 1), postage(1, 10_000)],
      [0, 400, 1100, 2500, 0],
    ),

  "a known order has its price": async () =>
    (await new Warehouse(await stocked()).order([{ item: "saw", count: 5 }], true)) === 7850,

  "two orders at once take what they were sold": async ({ lines, isMember }) => {
    const shelf = await stocked();
    const warehouse = new Warehouse(shelf);
    const prices = await Promise.all([warehouse.order(lines, isMember), warehouse.order(lines, isMember)]);
    const sold = prices.filter((price) => price !== undefined).length;
    return (await shelf.get("saw"))!.stock === PRODUCTS.saw.stock - sold * countOf(lines, "saw");
  },
};
