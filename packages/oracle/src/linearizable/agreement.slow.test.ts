import { it } from "vitest";
import { compareSearch } from "./fixtures/agreement.js";
import { FIRST, type ModelName } from "./fixtures/histories.js";

it.each(Object.keys(FIRST) as ModelName[])(
  "the fast search for %s agrees with brute force on longer histories",
  (name) => {
    compareSearch(name, 4000, 16);
  },
);
