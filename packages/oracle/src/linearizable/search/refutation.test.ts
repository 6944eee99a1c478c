import { expect, it } from "vitest";
import { simulate } from "../fixtures/histories.js";
import { definitionOf } from "../built-in.js";
import { historyOf } from "../history.js";
import { interpretBuiltIn } from "../interpret-built-in.js";
import type { Model } from "../model.js";
import { models } from "../models.js";
import { Refutation } from "./refutation.js";

it.each(["register", "cas-register", "kv", "counter"] as const)("never refutes a correct %s at any place", (name) => {
  const model = models[name] as Model;
  for (let seed = 0; seed < 50; seed++) {
    const percent = { unknown: 10 * (seed % 4), error: 15 * (seed % 3) };
    const values = seed % 5 < 2 ? 12 : undefined;
    const ops = simulate({ model: name, seed, operations: 30, clients: 6, percent, values });
    const history = historyOf(ops.filter(({ outcome }) => outcome !== "refused"));
    const { machine } = interpretBuiltIn(definitionOf(model)!, model, history, false);
    for (let place = 0; place < history.bounded; place++) {
      const refutation = new Refutation(history, machine, place);
      expect(refutation.run(2000) || refutation.run(2000), `seed ${seed}, place ${place}`).toBe(false);
    }
  }
});
