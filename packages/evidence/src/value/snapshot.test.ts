import { deepStrictEqual } from "node:assert";
import { EventEmitter } from "node:events";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { anyValue, nested } from "../fixtures/values.js";
import { Gap, isGap } from "./gap.js";
import { LIMITS } from "./limits.js";
import { snapshot } from "./snapshot.js";

function objectsIn(value, found = new Set()) {
  if (typeof value !== "object" || value === null || found.has(value)) return found;
  found.add(value);
  if (ArrayBuffer.isView(value)) return found.add(value.buffer);
  for (const part of value instanceof Map || value instanceof Set ? value : Object.values(value))
    objectsIn(part, found);
  return found;
}

test("a snapshot equals its value and shares no object with it", () => {
  const property = fc.property(anyValue, (value) => {
    const copy = snapshot(value, { inexact: () => expect.unreachable() });
    deepStrictEqual(copy, value);
    const originals = objectsIn(value);
    return [...objectsIn(copy)].every((object) => !originals.has(object));
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test("sharing is kept among few objects and among many", () => {
  const items = Array.from({ length: 40 }, (_, at) => ({ at }));
  const [first, second] = snapshot([items, [...items]]);
  expect(first.filter((item, at) => item !== second[at])).toEqual([]);
});

test.each([
  ["a function", () => 1],
  ["a symbol", Symbol("s")],
  ["a Promise", Promise.resolve()],
  ["a WeakMap", new WeakMap()],
  ["a Response", new Response("body")],
  ["a URL", new URL("http://localhost/")],
  ["a EventEmitter", new EventEmitter()],
])("%s leaves a marked gap, and its neighbours are kept", (reason, value) => {
  const inexact = vi.fn();
  expect(snapshot({ value, kept: 1 }, { inexact })).toStrictEqual({ value: new Gap(reason), kept: 1 });
  expect(inexact).toHaveBeenCalled();
});

test("an instance keeps its fields and inherited defaults, and its getters become gaps", () => {
  class Account {
    owner = "ann";
    #cents = 5;
    get cents() {
      return this.#cents;
    }
    close() {}
  }
  Account.prototype.currency = "EUR";
  expect(snapshot(new Account())).toStrictEqual({
    "#cents": new Gap("a private field of Account"),
    owner: "ann",
    currency: "EUR",
    cents: new Gap("a getter of Account"),
  });
});

test("a DOMException keeps its name, message and code", () => {
  expect(snapshot(new DOMException("too slow", "TimeoutError"))).toMatchObject({
    name: "TimeoutError",
    message: "too slow",
    code: 23,
  });
});

test("a value that throws when it is read becomes a gap", () => {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  expect(isGap(snapshot(proxy))).toBe(true);
  const touchy = {
    get field() {
      throw new Error("no");
    },
  };
  expect(snapshot(touchy)).toStrictEqual({ field: new Gap("a getter that threw: no") });
});

test("a date is copied as a real date while the global is replaced", () => {
  const date = new Date(5);
  vi.stubGlobal("Date", class extends Date {});
  const copy = snapshot(date);
  vi.unstubAllGlobals();
  expect(Object.getPrototypeOf(copy)).toBe(Date.prototype);
});

test("a value at the size limit is kept, and one past it is a gap", () => {
  const tooLarge = new Gap(`larger than ${LIMITS.valueBytes} bytes`);
  expect(snapshot(new Uint8Array(LIMITS.valueBytes)).length).toBe(LIMITS.valueBytes);
  expect(snapshot(new Uint8Array(LIMITS.valueBytes + 1))).toStrictEqual(tooLarge);
  expect(snapshot("x".repeat(LIMITS.valueBytes)).length).toBe(LIMITS.valueBytes);
  expect(snapshot("x".repeat(LIMITS.valueBytes + 1))).toStrictEqual(tooLarge);
});

test("an array past the size limit is refused without reading all of it", () => {
  let reads = 0;
  const vast = new Proxy([], {
    get: (_, key) => (key === "length" ? 1e9 : ++reads),
    ownKeys: () => expect.unreachable(),
  });
  expect(snapshot(vast, { maxBytes: 1000 })).toStrictEqual(new Gap("larger than 1000 bytes"));
  expect(reads).toBeLessThanOrEqual(1000);
});

test("a vast array of holes costs only its items", () => {
  const copy = snapshot(Object.assign([], { 4_000_000_000: "last" }));
  expect([copy.length, Object.entries(copy)]).toEqual([4_000_000_001, [["4000000000", "last"]]]);
});

test("nesting past the limit ends in a gap", () => {
  let value = snapshot(nested(100_000));
  let depth = 0;
  for (; Array.isArray(value); depth++) value = value[0];
  expect([depth, value]).toStrictEqual([LIMITS.valueDepth, new Gap("nested more than 1000 deep")]);
});

test("private fields are a gap, so that unequal values never look equal", () => {
  class Money {
    #cents = 1;
    cents() {
      return this.#cents;
    }
  }
  class Price extends Money {
    currency = "EUR";
  }
  class Marker {
    #check() {}
    check() {
      this.#check();
    }
  }
  class Tagged {
    [Symbol("tag")] = 1;
  }
  expect([new Money(), new Tagged()].map((each) => isGap(snapshot(each)))).toEqual([true, true]);
  expect(snapshot(new Price())).toEqual({ currency: "EUR", "#cents": expect.toSatisfy(isGap) });
  expect(snapshot(new Marker())).toEqual({});
});
