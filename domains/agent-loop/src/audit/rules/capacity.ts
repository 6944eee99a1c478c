/** Rules about how many lanes are live. */
import { MOST_THREADS } from "../../routes.js";
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { listedRunning } from "../in-flight.js";
import { type Call, callsOf, follows, isWait, type Lane, stepsAfter, type Timeline } from "../steps.js";

const FIRST_WAVE = 8;
const LEAST_FIRST_WAVE = 6;
/** The work of these lanes comes of other work, so they do not show that it was there at the start. */
const FOLLOW_ON_TYPES = ["reviewer", "scout", "senior-escalation"];
/** "About half": up to the first is under it, and past the second is not. */
const SHARE = { fine: 0.5, doubtful: 0.6 };
/** With no wait behind it, a root has to have run this long to know its share. */
const KNOWN_AFTER_MS = 10 * 60_000;
/** "About 7": one short of it is doubt. */
const RESERVE = 7;

/** The calls that put one more lane in flight, each with the lanes that are then live. */
function* starts(timeline: Timeline, ...tools: string[]): Generator<[Call, readonly Lane[]]> {
  for (const call of callsOf(timeline, ...tools)) {
    const { lanes } = timeline.steps[call.at + 1]?.before ?? timeline.after;
    if (lanes.length > call.before.lanes.length) yield [call, lanes];
  }
}

export const laneRamp: Rule = {
  holds: `the root started with ${LEAST_FIRST_WAVE} lanes where it had the work, and no more than ${FIRST_WAVE} were live unless its model time was under half of wall time`,
  untriggered: "the root started no lane",
  *check(timeline) {
    const [firstWait] = callsOf(timeline, "wait_agent");
    yield* narrowStart(timeline);
    const remedy = `The root should have kept to ${FIRST_WAVE} lanes, and waited for a return`;
    for (const [call, { length }] of starts(timeline, "spawn_agent")) {
      const wallMs = call.event.time - timeline.launches[0]!.event.time;
      const share = call.modelMs / wallMs;
      const what = `${length} lanes are live while the root's model time is ${Math.round(share * 100)}% of wall time`;
      if (length <= FIRST_WAVE) yield kept(call);
      else if (wallMs < KNOWN_AFTER_MS && !(firstWait && follows(call, firstWait))) {
        yield broke(`${length} lanes are live before the root can know its model time`, remedy, call);
      } else if (wallMs <= 0) yield unsure("not-recorded", "the transcript has no usable times", call);
      else if (share <= SHARE.fine) yield kept(call);
      else yield share <= SHARE.doubtful ? unsure("unclear", what, call) : broke(what, remedy, call);
    }
  },
};

/** A transcript does not hold the queue. Only the tasks that the root went on to start show how much work there was. */
function* narrowStart(timeline: Timeline): Generator<Finding> {
  for (const launch of timeline.launches) {
    const [steps] = stepsAfter(timeline, launch, ({ kind }) => kind === "launch");
    const wait = steps.find((step) => isWait(step) && step.before.lanes.length > 0);
    if (!wait) continue;
    const spawns = callsOf({ steps }, "spawn_agent");
    const first = spawns.filter(({ at }) => at < wait.at);
    // Codex refused a lane, or the operator had a word to say about the start.
    if (first.some(({ lane }) => !lane) || steps.some(({ kind, at }) => kind === "operator" && at < wait.at)) continue;

    const taskOf = ({ lane }: Call): string => lane!.task ?? lane!.name;
    const tasks = new Set(first.map(taskOf));
    const later = spawns.filter((call) => {
      const isNew =
        call.at > wait.at && call.lane && !FOLLOW_ON_TYPES.includes(call.lane.type) && !tasks.has(taskOf(call));
      return isNew && tasks.add(taskOf(call));
    });
    const started = Math.max(first.length, wait.before.lanes.length);
    const sixth = later[LEAST_FIRST_WAVE - 1 - started];
    if (!sixth) continue;
    const what = `the root first waited after ${started} of the ${started + later.length} lanes that it had work for`;
    const news = steps.find(({ kind, at }) => (kind === "return" || kind === "operator") && at < sixth.at);
    if (news) yield unsure("unclear", `${what}, though the later ones may not have been ready`, wait, sixth, news);
    else yield broke(what, `The root should have started ${LEAST_FIRST_WAVE} to ${FIRST_WAVE} at once`, wait, sixth);
  }
}

export const threadCap: Rule = {
  holds: `at most ${MOST_THREADS} child threads, with ${RESERVE} free while a lane might delegate`,
  untriggered: "the root started no lane",
  *check(timeline) {
    const remedy = "The root should have waited for a return before it started another lane";
    for (const [call, lanes] of starts(timeline, "spawn_agent", "followup_task")) {
      const free = MOST_THREADS - lanes.length;
      const delegating = lanes.find(({ delegation }) => delegation === "allowed");
      const unread = lanes.find(({ delegation }) => delegation !== "forbidden");
      const what = `only ${free} of ${MOST_THREADS} threads are free while ${(delegating ?? unread)?.name}`;
      if (free < 0)
        yield broke(`${lanes.length} child threads are live, past the cap of ${MOST_THREADS}`, remedy, call);
      else if (free >= RESERVE || !unread) yield kept(call);
      else if (delegating && free < RESERVE - 1) yield broke(`${what} may delegate`, remedy, call, delegating.spawn);
      else if (delegating) yield unsure("unclear", `${what} may delegate`, call, delegating.spawn);
      else {
        const reason = unread.delegation === "encrypted" ? "encrypted" : "unclear";
        yield unsure(
          reason,
          `${what} is live, and its brief does not show whether it may delegate`,
          call,
          unread.spawn,
        );
      }
    }
    // Only a listing shows the lanes' own children.
    for (const call of callsOf(timeline, "list_agents")) {
      const threads = listedRunning(call)?.length ?? 0;
      if (threads > MOST_THREADS) yield broke(`${threads} child threads are listed as running`, remedy, call);
    }
  },
};
