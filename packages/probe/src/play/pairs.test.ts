import { expect, test } from "vitest";
import { flawOf } from "./first-pass.js";
import { choosePairs } from "./pairs.js";

/** Each is a method, what it reads, what it writes, and the position of the response that it needs. */
function chosen(...all) {
  const access = (names, writes) => [...names].map((name) => ({ store: "DB", resource: `postgres:${name}`, writes }));
  const requests = all.map(([method, , , request]) => ({
    method,
    headers: [],
    body: [],
    target: request === undefined ? [] : [{ request, selector: {} }],
  }));
  const played = all.map(([, reads, writes]) => ({
    status: 200,
    writes: writes !== "",
    access: [...access(reads, false), ...access(writes, true)],
  }));
  return choosePairs(requests, played);
}

test("pairs that read and then write one thing come first, readers last, and the rest are counted", () => {
  expect(chosen(["POST", "", "a"], ["GET", "a", ""], ["POST", "b", "b"])).toEqual({
    pairs: [
      [2, 2],
      [0, 0],
      [0, 1],
    ],
    apart: 3,
    dependent: 0,
  });
});

test("a pair is left out if its state or its second request needs the first's response", () => {
  const { pairs, dependent } = chosen(["POST", "a", "a"], ["POST", "a", "a", 0], ["POST", "a", "a"]);
  expect([pairs, dependent]).toEqual([
    [
      [0, 0],
      [1, 1],
      [1, 2],
      [2, 2],
    ],
    2,
  ]);
});

test.each([
  [403, true, undefined],
  [401, true, "b got 401"],
  [503, true, "b got 503"],
  [null, true, "b was not sent"],
  [200, false, "no request changed"],
])("a first pass with the status %s, and writes %s, has the flaw %s", (status, writes, flaw) => {
  const found = flawOf([
    { name: "a", status: 200, writes },
    { name: "b", status, writes: false },
  ]);
  expect(found?.slice(0, flaw?.length)).toBe(flaw);
});
