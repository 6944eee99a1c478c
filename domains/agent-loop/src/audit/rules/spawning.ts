/** Rules about the form of a dispatch. */
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { delegationIn } from "../reading/wording.js";
import { DISPATCH_TOOLS, fieldsOf } from "../reading/work.js";
import { type Call, callsOf, type Timeline } from "../steps.js";

type Args = Record<string, unknown>;

export function eachSpawn(holds: string, judge: (args: Args, call: Call, timeline: Timeline) => Finding): Rule {
  return {
    holds,
    untriggered: "the root spawned no lane",
    *check(timeline) {
      for (const call of callsOf(timeline, "exec")) {
        if (call.work.dispatches.includes("spawn_agent")) yield unsure("unclear", "a cell spawns a lane", call);
      }
      for (const call of callsOf(timeline, "spawn_agent")) {
        const args = fieldsOf(call.event.input);
        if (Object.keys(args).length > 0) yield judge(args, call, timeline);
        else yield unsure("not-recorded", "the spawn's arguments cannot be read", call);
      }
    },
  };
}

export const isGiven = (value: unknown): boolean => value !== undefined && value !== null && value !== "";

export const freshLanes = eachSpawn("each lane starts with none of the root's turns", ({ fork_turns }, call) => {
  if (String(fork_turns).trim().toLowerCase() === "none") return kept(call);
  const what = isGiven(fork_turns)
    ? `has fork_turns ${JSON.stringify(fork_turns)}`
    : 'has no fork_turns, which means "all"';
  return broke(`the spawn ${what}`, 'The root should have passed fork_turns: "none" and a complete brief', call);
});

export const delegationStated = eachSpawn("each brief says whether its lane may delegate", ({ message }, call) => {
  if (typeof message !== "string") return unsure("not-recorded", "the spawn has no brief as text", call);
  switch (call.lane?.delegation ?? delegationIn(message)) {
    case "encrypted":
      return unsure("encrypted", "the brief is encrypted", call);
    case "unclear":
      return unsure("unclear", "the brief touches on delegation, but neither allows nor forbids it plainly", call);
    case "unstated":
      return broke(
        "the brief does not say whether the lane may delegate",
        'The root should have written "You may delegate" or "Do not delegate"',
        call,
      );
    default:
      return kept(call);
  }
});

export const directDispatch: Rule = {
  holds: "no exec cell calls a dispatch tool",
  untriggered: "the root ran no exec cell and called no dispatch tool",
  *check(timeline) {
    for (const call of callsOf(timeline, "exec", ...DISPATCH_TOOLS)) {
      const [tool] = call.work.dispatches;
      if (tool) yield broke(`an exec cell calls ${tool}`, `The root should have called ${tool} directly`, call);
      else if (call.work.whole) yield kept(call);
      else yield unsure("unclear", "the cell does not parse, or picks a tool as it runs", call);
    }
  },
};
