import type { Verdict } from "#evidence";
import { commandFor, isExpected, type Reported, runOfClaim, unmetExpectation } from "./facts.js";
import { causeLines, causeOf } from "./story/cause.js";
import { explainClaim } from "./terminal/claim.js";

/** A claim's verdict as a CI system takes it. */
export interface Finding {
  name: string;
  verdict: Verdict;
  /** It is the failure that `expectFail` names, or a doubt that is tolerated. */
  expected: boolean;
  reason: string;
  message: string;
  /** The whole story; empty for a PASS. */
  explanation: string;
  /** Where the cause begins, or else the last cited step with a known source, or else the scenario. */
  file?: string;
  line?: number;
}

/** One finding for each claim, and one more if `expectFail` names a claim that did not fail. */
export function findingsOf(result: Reported): Finding[] {
  const { receipt } = result;
  const findings = receipt.claims.map((claim): Finding => {
    const { name, verdict, reason, cites } = claim;
    const cause = causeOf(receipt, claim);
    const message = cause ? `${causeLines(cause).join(" ")} (${claim.message})` : claim.message;
    const events = runOfClaim(receipt, claim)?.events ?? [];
    const source = [...(cause?.named ?? []), ...cites.toReversed()].map((id) => events[id]?.source).find(Boolean) ?? "";
    const [, file = receipt.file, line] = /^(.+?):(\d+)(?::\d+)?$/.exec(source) ?? [];
    const command = result.path === "" ? "" : `\n\n  ${commandFor(result)}`;
    const explanation = verdict === "PASS" ? "" : explainClaim(receipt, name) + command;
    const expected = isExpected(claim, receipt) || (verdict === "INCONCLUSIVE" && !!result.tolerated?.includes(name));
    return { name, verdict, expected, reason, message, explanation, file, line: line ? Number(line) : undefined };
  });
  const unmet = unmetExpectation(receipt);
  if (!unmet) return findings;
  const rest = { expected: false, reason: "expected-to-fail", explanation: unmet.message, file: receipt.file };
  return [...findings, { name: "expectFail", ...unmet, ...rest }];
}
