import { test } from "vitest";
import { comparePrograms } from "./fixtures/differential.js";

test("over many more programs, a search reaches each order of plain Node's, and no other", () =>
  comparePrograms(400, 60));
