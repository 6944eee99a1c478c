import { closeoutsIn, standingIn } from "../../launch.js";
import { broke, kept, type Rule } from "../findings.js";
import { fileOf, textOf } from "../steps.js";
import { mismatch } from "./routes.js";

const REMEDY = "`inquest-loop launch` prints a message that is well formed";

export const launch: Rule = {
  holds: "the launch is well formed",
  untriggered: "the transcript has no launch",
  *check(timeline) {
    const { cwd, launches, malformed } = timeline;
    for (const event of malformed) {
      const text = event.value.text ?? "";
      const named = closeoutsIn(text, cwd).length;
      // In a run that is armed, the same words with no closeout are only a reminder.
      if (named === 0 && (launches.length > 0 || !/You are the root\W*([.,;:!]|$)|closeout|charter/im.test(text)))
        continue;
      const what = `the launch names ${named || "no"} closeout paths of the form codex/closeout-<date>-loop<N>.md`;
      yield broke(`${what}, so it arms nothing`, `It should name exactly one: ${REMEDY}`, event);
    }
    for (const step of launches) {
      const standing = standingIn(textOf(step), cwd);
      const file = fileOf(timeline, step, "standing");
      const flaw = step.turn && mismatch(step.turn, timeline.models.get("/root")!);
      if (flaw) {
        const remedy = "It should have been started by the command that `inquest-loop launch` prints";
        yield broke(`the root runs ${flaw}`, remedy, step, step.turn);
      } else if (standing === "malformed") {
        yield broke('the Standing line is not "Standing: <path> sha256=<64 hex digits>"', REMEDY, step);
      } else if (standing && file && file.value.sha256 !== standing.sha256) {
        const what = `the launch gives sha256=${standing.sha256}, but ${file.value.path} has ${file.value.sha256}`;
        yield broke(what, "The root should have taken no grant from it, and asked for a new launch", step, file);
      } else {
        const note = file ? "; the Standing digest matches" : "; the Standing file is not at hand, and was not checked";
        const model = step.turn?.model ? "; the root's model and effort match" : "; the root's model is not recorded";
        yield { ...kept(step, file, step.turn), message: model + (standing ? note : "") };
      }
    }
  },
};
