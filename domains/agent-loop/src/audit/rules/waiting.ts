/** Rules about what must come before a `wait_agent`. */
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { listedRunning } from "../in-flight.js";
import { mentions } from "../reading/wording.js";
import {
  type Call,
  callsOf,
  fileOf,
  isWait,
  stepsBefore,
  outputOf,
  type Return,
  type Step,
  stepsAfter,
  textOf,
  type Timeline,
} from "../steps.js";

export const returnsFirst: Rule = {
  holds: "each return was handled before the next wait",
  untriggered: "the root never waited after a return",
  *check(timeline) {
    for (const wait of callsOf(timeline, "wait_agent")) {
      const steps = stepsBefore(timeline, wait, isWait);
      const returns = steps.filter((step) => step.kind === "return");
      const acts = returns.length > 0 ? steps.filter(({ kind }) => kind === "call" || kind === "assistant") : [];
      for (const back of returns)
        yield handling(
          back,
          returns,
          acts.filter(({ at }) => at > back.at),
          wait,
        );
    }
  },
};

function isAbout(act: Step, { lane, event }: Return): boolean {
  if (act.kind === "call" && act.lane && act.lane === lane) return true;
  return mentions(textOf(act), lane?.names ?? [event.actor, event.actor.replace(/^.*\//, "")]);
}

function handling(back: Return, returns: Return[], acts: Step[], wait: Call): Finding {
  const handled = acts.find((act) => isAbout(act, back));
  if (handled) return kept(back, handled);
  const name = back.lane?.name ?? back.event.actor;
  if (!acts.every((act) => returns.some((other) => isAbout(act, other)))) {
    return unsure("unclear", `the root acted after ${name}'s return, but did not name its lane or task`, back, wait);
  }
  const remedy = "The root should have accepted, repaired or parked each return in its context first";
  return broke(`the root waits with ${name}'s return, from line ${back.event.start}, unhandled`, remedy, wait, back);
}

export const reconcile: Rule = {
  holds: "after each compaction the root checked list_agents against LANES.md before it waited",
  untriggered: "the root never waited after a compaction",
  *check(timeline) {
    for (const compaction of timeline.steps.filter(({ kind }) => kind === "compaction")) {
      const [steps, wait] = stepsAfter(timeline, compaction, (step) => isWait(step) || step.kind === "compaction");
      if (wait && isWait(wait)) yield reconciliation(timeline, compaction, callsOf({ steps }), wait);
    }
  },
};

function reconciliation(timeline: Timeline, compaction: Step, calls: Call[], wait: Step): Finding {
  const touching = (isWrite: boolean): Call | undefined =>
    calls.find(({ work }) =>
      work.touches.some(({ file, how }) => file === "LANES.md" && (how === "writes") === isWrite),
    );
  const [listing, read, write] = [calls.find(({ tool }) => tool === "list_agents"), touching(false), touching(true)];
  const mayRead = calls.some(
    ({ work }) => !work.whole || work.commands.some((each) => each.readsUnnamed || !each.whole),
  );
  if (!listing || (!read && !mayRead)) {
    const what = `the first wait after a compaction comes with no ${listing ? "read of LANES.md" : "list_agents call"}`;
    return broke(what, "The root should have checked list_agents against LANES.md first", wait, compaction);
  }
  if (!read) return unsure("unclear", "no call names LANES.md, though one may have read it", wait, compaction);

  const file = fileOf(timeline, wait, "LANES.md");
  const known = `${outputOf(read)}\n${file?.value.text ?? ""}`;
  const listed = listedRunning(listing) ?? [];
  const stray = wait.before.lanes.find((lane) => listed.includes(lane.path) && !mentions(known, lane.names));
  if (!stray || write) return kept(compaction, listing, read);
  return unsure("unclear", `${stray.name} is running, but LANES.md does not seem to list it`, listing, read, file);
}
