import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import type { Command } from "../reading/command.js";
import { WORDS } from "../reading/wording.js";
import {
  type Call,
  callsOf,
  follows,
  isWait,
  stepsBefore,
  type Step,
  stepsAfter,
  tells,
  textOf,
  type Timeline,
} from "../steps.js";

/** The checks that the root ran on one tree, with no wait between them. */
interface Gate {
  /** The `git status --porcelain` since the tree last changed. */
  status: Call | undefined;
  legs: { call: Call; command: Command }[];
}

function* gatesOf(timeline: Timeline): Generator<Gate> {
  let gate: Gate = { status: undefined, legs: [] };
  for (const call of callsOf(timeline)) {
    const marks = call.work.commands.flatMap((command) => command.gate.map((mark) => ({ mark, command })));
    for (const { mark, command } of isWait(call) ? [{ mark: "wait" } as const] : marks) {
      if (mark === "leg") gate.legs.push({ call, command });
      else if (mark === "status" && gate.legs.length === 0)
        gate.status = call.outcome.refused && !marks[1] ? undefined : call;
      else if (mark !== "status" || !gate.legs.some((leg) => leg.call.outcome.refused)) {
        if (gate.legs.length > 0) yield gate;
        gate = { status: mark === "change" ? undefined : mark === "status" ? call : gate.status, legs: [] };
      }
    }
  }
  if (gate.legs.length > 0) yield gate;
}

export const cleanGate: Rule = {
  holds: "each composed gate ran after git status --porcelain, one exec_command for each leg",
  untriggered: "the root ran no composed gate",
  *check(timeline) {
    for (const gate of gatesOf(timeline)) yield judge(timeline, gate);
  },
};

function judge(timeline: Timeline, { status, legs }: Gate): Finding {
  const first = legs[0]!;
  const joined = legs.find(({ command }, at) => command === legs[at + 1]?.command);
  if (joined) {
    const remedy = "The root should have given each leg an exec_command of its own";
    return broke(`\`${joined.command.label}\` runs several of the gate's legs as one command`, remedy, joined.call);
  }
  if (!status) {
    const said = stepsBefore(timeline, first.call, isWait).findLast(({ kind }) => kind === "assistant");
    const isGate = legs.some(({ command }) => command.namesGate || command.label !== first.command.label);
    const what = `\`${first.command.label}\` runs with no git status --porcelain since the tree last changed`;
    return isGate || (said && WORDS.gate.test(textOf(said)))
      ? broke(`the gate's leg ${what}`, "The root should have run git status --porcelain before the legs", first.call)
      : unsure("unclear", `${what}, but one check alone may not be a composed gate`, first.call);
  }
  const refused = legs.find(({ call }) => call.outcome.refused)?.call;
  if (!refused) return kept(status, ...legs.map(({ call }) => call));
  return afterRefusal(
    timeline,
    refused,
    legs.map(({ call }) => call).filter((call) => follows(call, refused)),
  );
}

/** `again` has a call once for each leg that it runs. */
function afterRefusal(timeline: Timeline, refused: Call, again: Call[]): Finding {
  const remedy = "The root should have run the legs in turn, and said so";
  const together = again.find((call, at) => {
    const previous = again[at - 1];
    return previous === call ? call.work.parallel : previous && !follows(call, previous);
  });
  if (together)
    return broke("after a leg was refused, the root ran the legs together again", remedy, together, refused);

  const [steps, end] = stepsAfter(timeline, refused, ({ kind }) => kind === "turn-end");
  const said = steps.filter(tells);
  const saying = (form: RegExp): Step | undefined => said.find((step) => form.test(textOf(step)));
  const told = saying(WORDS.inTurn);
  if (told && again.length > 0) return kept(refused, told, ...again);
  if (!end) return unsure("unfinished", "the root has not yet dealt with a refused leg", refused);
  const vaguely = saying(/\b(refus|reject|denied)/i);
  if (vaguely)
    return unsure("unclear", "the root told of a refused leg, but not that it ran them in turn", vaguely, refused);
  const what = again.length > 0 ? "ran the legs in turn without saying so" : "neither ran the legs in turn nor said so";
  return broke(`after a leg was refused, the root ${what}`, remedy, refused, ...again);
}
