import { basename } from "node:path";
import { broke, kept, type Rule, unsure } from "../findings.js";
import { mentions } from "../reading/wording.js";
import { type Call, callsOf, follows, isCall, isWait, type Step, stepsAfter, textOf } from "../steps.js";

const ROOTS_OWN = /(?<![a-z])(compose|gate|batch|land(ing)?|integrat\w+|base(line)?)(?![a-z])/i;
const REMEDY = "The root should have made that lane's spawn_agent its very next call";

/** The last parts of the paths and branches of the worktrees that a call adds. */
function worktreesOf(step: Step): string[] {
  if (step.kind !== "call" || step.outcome.failed) return [];
  return step.work.commands.flatMap(({ worktrees }) => worktrees.flat()).map((name) => basename(name));
}

/** `lane-a` and `lane_a` are one name: Codex allows no hyphen in a `task_name`. */
const isFor = (spawn: Step, worktrees: string[]): boolean =>
  mentions(
    textOf(spawn).replaceAll("_", "-"),
    worktrees.map((name) => name.replaceAll("_", "-")),
  );

export const worktreeThenSpawn: Rule = {
  holds: "each lane's worktree was followed at once by its spawn",
  untriggered: "the root prepared no worktree for a lane",
  *check(timeline) {
    let earlier: string[] = [];
    for (const prepare of callsOf(timeline)) {
      const worktrees = worktreesOf(prepare);
      if (worktrees.length === 0) continue;
      const isNext = (step: Step): boolean => step.kind === "call" && step.resumes !== prepare;
      const isBesideIt = (step: Step): boolean => worktreesOf(step).length > 0 && !follows(step, prepare);
      const [, next] = stepsAfter(timeline, prepare, (step) => isNext(step) && !isBesideIt(step));
      const [between, spawn] = stepsAfter(timeline, prepare, (step) => isCall(step, "spawn_agent"));
      const isOwn = !!spawn && isFor(spawn, worktrees);
      const isAnothers = !!spawn && !isOwn && isFor(spawn, earlier) && earlier.length > 0;
      if (!isOwn && worktrees.some((name) => ROOTS_OWN.test(name))) continue;
      earlier = worktrees;

      const what = `after preparing the worktree ${worktrees[0]}, the root`;
      if (!next) yield unsure("unfinished", `${what} made no further call`, prepare);
      else if (next === spawn && isAnothers)
        yield unsure("unclear", `${what} may have spawned another lane`, next, prepare);
      else if (next === spawn) yield kept(prepare, next);
      else if (spawn && (isOwn || !between.some(isWait))) {
        yield broke(`${what} called ${(next as Call).tool} before the spawn`, REMEDY, next, prepare, spawn);
      } else yield unsure("unclear", `${what} did not spawn, but the worktree may be its own`, next, prepare);
    }
  },
};
