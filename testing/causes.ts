/** For tests: checks a failure's cause by replaying the run in which its claim holds. */
import { expect } from "vitest";
// oxlint-disable-next-line no-restricted-imports
import { readReceipt, writeReceipt } from "../dist/packages/evidence/src/index.js";
import { inquest, type Launch, scratch } from "./project.js";

/** Returns what the cause of a receipt's failure names, and the two events that raced, if it has them. */
export async function provenCause(path: string, options?: Launch) {
  const receipt = readReceipt(path);
  const { name, cause, run } = receipt.claims.find(({ verdict }) => verdict === "FAIL")!;
  if (!cause) return { kind: "nothing", race: [] };

  const runs = [receipt.runs[cause.passing.run]!];
  const passing = writeReceipt(scratch(), { ...receipt, verdict: "PASS", claims: [], parents: [], runs });
  const { json, stdout } = await inquest(["replay", passing.path, "--json", "--out", scratch()], options);
  const [{ diverged, claims }] = (json as { results: [{ diverged: boolean; claims: typeof receipt.claims }] }).results;
  expect([diverged, claims.find((each) => each.name === name)?.verdict], stdout).toEqual([false, "PASS"]);
  const race = (cause.race ?? []).map((id) => receipt.runs[run!]!.events[id]!);
  return { kind: cause.race ? "race" : cause.steps ? "steps" : "fault", race };
}
