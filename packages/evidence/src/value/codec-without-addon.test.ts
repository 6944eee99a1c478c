import { deepStrictEqual } from "node:assert";
import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { anyValue, TRAPS } from "../fixtures/values.js";

// msgpackr reads this as it loads. Its addon is optional, and its own decoder treats strings differently.
vi.stubEnv("MSGPACKR_NATIVE_ACCELERATION_DISABLED", "true");
const { isNativeAccelerationEnabled } = createRequire(import.meta.url)("msgpackr");
const { decode, encode, snapshot } = await import("../index.js");

test("values come back equal without msgpackr's native addon", () => {
  expect(isNativeAccelerationEnabled).toBe(false);
  const property = fc.property(anyValue, (value) => deepStrictEqual(decode(encode(snapshot(value))), value));
  fc.assert(property, { seed: 2, numRuns: 200, examples: Object.values(TRAPS).map((value) => [value]) });
});
