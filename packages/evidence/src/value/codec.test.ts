import { deepStrictEqual } from "node:assert";
import fc from "fast-check";
import { expect, test } from "vitest";
import { anyValue, nested, TRAPS } from "../fixtures/values.js";
import { decode, encode } from "./codec.js";
import { Gap } from "./gap.js";
import { LIMITS } from "./limits.js";
import { snapshot } from "./snapshot.js";

const roundTrip = (value) => decode(encode(snapshot(value)));

test.each(Object.entries(TRAPS))("the codec keeps %s", (_, value) => {
  deepStrictEqual(roundTrip(value), value);
});

test("any plain value comes back equal, and encodes to the same bytes again", () => {
  const property = fc.property(anyValue, (value) => {
    const bytes = Buffer.from(encode(snapshot(value)));
    deepStrictEqual(decode(bytes), value);
    return encode(decode(bytes)).equals(bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("an invalid date stays invalid", () => {
  expect(roundTrip(new Date(NaN)).getTime()).toBeNaN();
});

test("an object that appears twice is still one object", () => {
  const [cyclic, first, , , second] = roundTrip(TRAPS["cycles and shared objects"]);
  expect(first).toBe(second);
  expect(cyclic.self[0]).toBe(cyclic);
});

test("an error keeps its class, name, stack, cause and own fields", () => {
  class Declined extends RangeError {
    name = "Declined";
    code = 402n;
  }
  const original = new Declined("no funds", { cause: new AggregateError([new SyntaxError("inner")], "many") });
  const error = roundTrip(original);
  expect(error).toBeInstanceOf(RangeError);
  expect({ ...error }).toEqual({ name: "Declined", code: 402n });
  expect([error.message, error.stack]).toEqual(["no funds", original.stack]);
  expect(error.cause).toBeInstanceOf(AggregateError);
  expect(error.cause.errors[0]).toBeInstanceOf(SyntaxError);
});

test("a gap comes back as a gap", () => {
  expect(roundTrip({ run() {} }).run).toStrictEqual(new Gap("a function"));
});

test("decoded bytes do not share memory with the input", () => {
  const bytes = Buffer.from(encode(Buffer.of(1, 2, 3)));
  const decoded = decode(bytes);
  bytes.fill(0);
  expect([...decoded]).toEqual([1, 2, 3]);
});

test("a value nested to the limit comes back whole", () => {
  expect(JSON.stringify(roundTrip(nested(LIMITS.valueDepth)))).toBe(JSON.stringify(nested(LIMITS.valueDepth)));
});

test.each([2_000, 200_000])("bytes nested %i deep are refused by naming the limit", (depth) => {
  expect(() => decode(Buffer.from(`${"9202".repeat(depth)}01`, "hex"))).toThrow("nested more than 1000 deep");
});

test.each([
  ["the unused byte 0xc1", "c1"],
  ["a MessagePack map", "81a16101"],
  ["a MessagePack extension", "d6ff00000000"],
  ["bare binary", "c40100"],
  ["an unknown tag", "9163"],
  ["a reference to nothing", "920305"],
  ["a key with no value", "9201a161"],
  ["a map's key with no value", "920b01"],
  ["a length that is no number", "9208a131"],
  ["an unknown binary class", "930da8" + Buffer.from("Function").toString("hex") + "c400"],
  ["a list that claims four billion items", "ddffffffff"],
  ["bytes after the value", "0101"],
  ["no bytes", ""],
])("decoding refuses %s", (_, hex) => {
  expect(() => decode(Buffer.from(hex, "hex"))).toThrow();
});
