import { BadInput, messageOf, type Run } from "#evidence";
import { type Claims, doubt, isClaim, type RunJudgement } from "./claim.js";
import { cutShort } from "./completes.js";
import { hasTwoLooks, judgeLooks } from "./looks.js";

/** Each claim's judgement of one run, in the claims' order. In a run that was cut short only a FAIL stands. */
export function judgeRun(claims: Claims, run: Run): RunJudgement[] {
  return hasTwoLooks(run) ? judgeLooks(run, (view) => judgeEvents(claims, view)) : judgeEvents(claims, run);
}

function judgeEvents(claims: Claims, run: Run): RunJudgement[] {
  const unfinished = cutShort(run);
  return Object.values(claims).map((claim) => {
    try {
      const judgement = claim.judge(run);
      return judgement.verdict === "FAIL" ? judgement : (unfinished ?? judgement);
    } catch (error) {
      return doubt("predicate-error", `the claim threw: ${messageOf(error)}`);
    }
  });
}

/** Checks that a user's value is `{ name: claim }`, with at least one claim. */
export function checkClaims(claims: unknown, owner: string): Claims {
  const entries = typeof claims === "object" && claims !== null && !Array.isArray(claims) ? Object.entries(claims) : [];
  if (entries.length === 0) throw new BadInput(`${owner} has no claims: give { "name": always(…) }`);
  const stray = entries.find(([, claim]) => !isClaim(claim));
  if (stray) throw new BadInput(`${owner}: "${stray[0]}" is not a claim: make it with a predicate, such as always(…)`);
  return claims as Claims;
}
