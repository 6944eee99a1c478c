/** The protocol's 20 claims over a rollout. `inquest judge --claims` takes this module. */
import type { Claims } from "inquest";
import { claimOf } from "./findings.js";
import { laneRamp, threadCap } from "./rules/capacity.js";
import { cleanGate } from "./rules/gate.js";
import { launch } from "./rules/launch.js";
import { oneWait } from "./rules/one-wait.js";
import { foregroundWatchers, scoutWaits } from "./rules/processes.js";
import { ownerQuestions } from "./rules/questions.js";
import { dispatchEvidence, harnessFault } from "./rules/refusals.js";
import { sameLaneRepair } from "./rules/repairs.js";
import { routes } from "./rules/routes.js";
import { delegationStated, directDispatch, freshLanes } from "./rules/spawning.js";
import { sweep } from "./rules/sweep.js";
import { turnEnding } from "./rules/turn-ending.js";
import { reconcile, returnsFirst } from "./rules/waiting.js";
import { worktreeThenSpawn } from "./rules/worktrees.js";

const protocol: Claims = {
  launch: claimOf(launch),
  routes: claimOf(routes),
  "harness-fault": claimOf(harnessFault),
  "fresh-lanes": claimOf(freshLanes),
  "delegation-stated": claimOf(delegationStated),
  "lane-ramp": claimOf(laneRamp),
  "thread-cap": claimOf(threadCap),
  "direct-dispatch": claimOf(directDispatch),
  "worktree-then-spawn": claimOf(worktreeThenSpawn),
  "same-lane-repair": claimOf(sameLaneRepair),
  "owner-questions": claimOf(ownerQuestions),
  "dispatch-evidence": claimOf(dispatchEvidence),
  "one-wait": claimOf(oneWait),
  "returns-first": claimOf(returnsFirst),
  reconcile: claimOf(reconcile),
  "scout-waits": claimOf(scoutWaits),
  "foreground-watchers": claimOf(foregroundWatchers),
  "clean-gate": claimOf(cleanGate),
  sweep: claimOf(sweep),
  "turn-ending": claimOf(turnEnding),
};

export default protocol;
