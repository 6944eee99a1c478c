import { describe, it } from "vitest";
import { compareClaim, compareSearch } from "./fixtures/agreement.js";
import { plainStep } from "./fixtures/brute-force.js";
import { FIRST, type ModelName, type Op } from "./fixtures/histories.js";
import type { Model } from "./model.js";
import { models } from "./models.js";

const partition = (action: Op) => action.input.key;
const step = (state: unknown, action: Op) =>
  plainStep(state, action.outcome === "ok" ? action : ({ input: action.input, outcome: action.outcome } as Op));

describe.each(Object.keys(FIRST) as ModelName[])("%s", (name) => {
  it("agrees with brute force on the verdict and the first failure, and gives a legal order", () => {
    compareClaim(name, (init) => ({ ...(models[name] as Model), init }), 2000);
  });

  it("agrees as a user's own model too", () => {
    compareClaim(name, (init) => ({ init, step, partition }) as Model, 150);
  });

  it("agrees by the fast search alone, and refutes only what has no order", () => {
    compareSearch(name, 250, 12);
  });
});
