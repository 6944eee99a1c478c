import fc from "fast-check";
import { expect, test } from "vitest";
import { firstWhere, Heap } from "./index.js";

test("a heap gives what a sorted list would, through any pushes and pops", () => {
  const property = fc.property(fc.array(fc.option(fc.nat(30), { freq: 3 }), { size: "medium" }), (moves) => {
    const [heap, list] = [new Heap(), []];
    for (const key of moves) {
      if (key === null) expect(heap.pop()?.key).toBe(list.sort((a, b) => a - b).shift());
      else {
        heap.push(key, { key });
        list.push(key);
      }
      expect(heap.size).toBe(list.length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a binary search finds the first number that passes, within its bounds", () => {
  const property = fc.property(fc.nat(20), fc.nat(20), fc.nat(50), (low, length, first) => {
    const high = low + length;
    expect(firstWhere(low, high, (at) => at >= first)).toBe(Math.min(Math.max(first, low), high));
  });
  fc.assert(property, { seed: 1 });
});
