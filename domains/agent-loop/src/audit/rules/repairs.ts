import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { headerOf, isCiphertext, WORDS } from "../reading/wording.js";
import { briefOf, type Call, isCall, isWait, type Lane, stepsAfter, type Timeline } from "../steps.js";

/** Lanes of these types only look at a task. */
const NOT_IMPLEMENTERS = new Set(["reviewer", "scout"]);
const REPAIR_SUFFIX = /^(?:(?:repair|fix)_(.+)|(.+?)_(?:repair|fix|retry|redo|answer)_?\d*)$/;
const ROUND_SUFFIX = /^(.+?)_(?:r|v|round|try)?\d+$/;

export const sameLaneRepair: Rule = {
  holds: "each repair and answer went to the task's own lane",
  untriggered: "no lane was sent a repair or an answer",
  *check(timeline) {
    /** The lanes that can still take a follow-up, by task and by name. */
    const owners = new Map<string, Lane>();
    for (const step of timeline.steps) {
      const lane = step.kind === "call" || step.kind === "return" ? step.lane : undefined;
      if (!lane || NOT_IMPLEMENTERS.has(lane.type)) continue;
      const keys = [`name ${lane.name}`, ...(lane.task ? [`task ${lane.task}`] : [])];
      if (step.kind === "return" ? step.event.value.failed : isCall(step, "interrupt_agent", "close_agent")) {
        for (const key of keys) if (owners.get(key) === lane) owners.delete(key);
      } else if (step.kind !== "call" || step.outcome.failed) continue;
      else if (step.tool === "spawn_agent") {
        if (lane.type !== "senior-escalation") yield* secondLane(step, lane, owners);
        for (const key of keys) owners.set(key, lane);
      } else if (step.tool === "followup_task") yield followUp(step, lane, owners);
      else if (step.tool === "send_message" && !step.before.lanes.includes(lane)) yield* toIdleLane(timeline, step);
    }
  },
};

function* secondLane(call: Call, lane: Lane, owners: Map<string, Lane>): Generator<Finding> {
  const named = (form: RegExp): Lane | undefined => owners.get(`name ${form.exec(lane.name)?.slice(1).join("")}`);
  const owner = lane.task ? owners.get(`task ${lane.task}`) : (named(REPAIR_SUFFIX) ?? named(ROUND_SUFFIX));
  if (!owner) return;
  const brief = briefOf(call);
  const { body } = headerOf(brief);
  const what = `${lane.name} is a new lane for ${owner.task ?? "the task"}, which is ${owner.name}'s`;
  const looksLikeRepair = WORDS.repair.test(body) || REPAIR_SUFFIX.test(lane.name);
  // A second lane of the same kind, once the first has come back, is a repair by any name.
  const repeats = !!lane.task && lane.type === owner.type && !call.before.lanes.includes(owner);
  if (!WORDS.freshStart.test(body) && (looksLikeRepair || repeats)) {
    yield broke(what, `The root should have sent followup_task to ${owner.path}`, call, owner.spawn);
  } else yield unsure(isCiphertext(brief) ? "encrypted" : "unclear", `${what}, and may be a repair`, call, owner.spawn);
}

function followUp(call: Call, lane: Lane, owners: Map<string, Lane>): Finding {
  const { task } = headerOf(briefOf(call));
  const owner = owners.get(`task ${task}`);
  if (!owner || owner === lane || lane.task === task) return kept(call, lane.spawn);
  const what = `a follow-up on ${task} went to ${lane.name}, but the task is ${owner.name}'s`;
  return broke(what, `The root should have sent it to ${owner.path}`, call, owner.spawn);
}

function* toIdleLane(timeline: Timeline, call: Call): Generator<Finding> {
  const [steps, wait] = stepsAfter(timeline, call, isWait);
  if (!wait || steps.some((step) => isCall(step, "followup_task") && (step as Call).lane === call.lane)) return;
  const what = `send_message went to ${call.lane!.name}, which had returned`;
  if (wait.before.lanes.length > 0 && !WORDS.repair.test(briefOf(call))) {
    yield unsure(
      isCiphertext(briefOf(call)) ? "encrypted" : "unclear",
      `${what}, and may be a repair or an answer`,
      call,
    );
  } else yield broke(`${what}, and starts no turn`, "The root should have used followup_task", call, wait);
}
