/** For tests: checks a failure's cause by replaying the run in which its claim holds. */
import { expect } from "vitest";
// oxlint-disable-next-line no-restricted-imports
import { readReceipt, writeReceipt } from "../dist/packages/evidence/src/index.js";
import { inquest, type Launch, scratch } from "./project.js";

/** Returns the events that the cause of a receipt's failure names: two that raced, or a fault, or none. */
export async function provenCause(path: string, options?: Launch) {
  const receipt = readReceipt(path);
  const { name, cause, run } = receipt.claims.find(({ verdict }) => verdict === "FAIL")!;
  if (!cause) return [];

  const runs = [receipt.runs[cause.passing.run]!];
  const passing = writeReceipt(scratch(), { ...receipt, verdict: "PASS", claims: [], parents: [], runs });
  const { json, stdout } = await inquest(["replay", passing.path, "--json", "--out", scratch()], options);
  const [{ diverged, claims }] = (json as { results: [{ diverged: boolean; claims: typeof receipt.claims }] }).results;
  expect([diverged, claims.find((each) => each.name === name)?.verdict], stdout).toEqual([false, "PASS"]);
  return (cause.race ?? [cause.fault!]).map((id) => receipt.runs[run!]!.events[id]!);
}
