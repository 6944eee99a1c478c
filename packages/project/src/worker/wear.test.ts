import { expect, test } from "vitest";
import { Wear } from "./wear.js";

/** The number of copies at which a worker is replaced. Sizes are in MiB. */
function lifeOf(start, perCopy) {
  let copies = 1;
  const wear = new Wear(() => (start + perCopy * (copies - 1)) * 2 ** 20);
  while (!wear.isWorn(copies)) copies++;
  return copies;
}

test("a worker is replaced once its copies have grown it by half", () => expect(lifeOf(100, 0.125)).toBe(401));
test("a large resource keeps its worker for longer", () => expect(lifeOf(600, 0.125)).toBe(2401));
test("large copies wear a worker out at once", () => expect(lifeOf(400, 256)).toBe(3));
test("a worker that makes no copy is never replaced", () => expect(new Wear(() => Infinity).isWorn(0)).toBe(false));
