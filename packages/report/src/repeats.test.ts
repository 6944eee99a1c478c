import { expect, test } from "vitest";
import { withoutRepeats } from "./repeats.js";

const item = (digest, verdict, relation, parent = "found", name = "bank") => ({
  receipt: { name, digest, claims: [{ name: "c", verdict }], parents: relation ? [{ relation, digest: parent }] : [] },
});
const left = (items, today) => withoutRepeats(items, today).map(({ receipt }) => receipt.digest);

test("a failure that was found, shrunk and replayed is one", () => {
  const chain = [
    item("found", "FAIL"),
    item("shrunk", "FAIL", "shrunk-from"),
    item("again", "FAIL", "replay-of", "shrunk"),
  ];
  expect(left(chain)).toEqual(["again"]);
});

test("a failure is not hidden by a child that passes, nor by a mutant", () => {
  expect(left([item("found", "FAIL"), item("fixed", "PASS", "replay-of")])).toEqual(["found", "fixed"]);
  expect(left([item("found", "FAIL"), item("mutant", "FAIL", "mutant-of")])).toEqual(["found", "mutant"]);
});

test("a repair that cures only the shrunk failure leaves its parent in sight", () => {
  const pair = [item("found", "FAIL"), item("shrunk", "FAIL", "shrunk-from")];
  const cured =
    (digests) =>
    ({ receipt }) =>
      item("", digests.includes(receipt.digest) ? "PASS" : "FAIL").receipt;
  expect(left(pair, cured(["shrunk"]))).toEqual(["found", "shrunk"]);
  expect(left(pair, cured(["shrunk", "found"]))).toEqual(["shrunk"]);
});
