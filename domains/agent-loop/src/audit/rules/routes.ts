/** Which lanes the root asked for, and what Codex then ran. */
import type { Event } from "inquest";
import type { Model } from "../../routes.js";
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { type Call, callsOf, type LaneRecord, recordsOf, type Settings, type Timeline } from "../steps.js";
import { eachSpawn, isGiven } from "./spawning.js";

const READ_ONLY = "read-only";

/** How the settings differ from the model, as the end of a sentence. Those that name no model are no evidence. */
export function mismatch({ model, effort }: Settings, wanted: Model): string | undefined {
  if (model === undefined || (model === wanted.model && effort === wanted.effort)) return undefined;
  return `on ${model} at ${effort ?? "its default"} effort, not on ${wanted.model} at ${wanted.effort}`;
}

const asked = eachSpawn("each spawn names a route, and no model or effort", (args, call, timeline) => {
  const type = args["agent_type"];
  if (!timeline.routes.includes(String(type).trim())) {
    const what = isGiven(type)
      ? `the agent_type ${JSON.stringify(type)} is not a route`
      : "the spawn has no agent_type";
    return broke(what, `The root should have named one of: ${timeline.routes.join(", ")}`, call);
  }
  const extra = ["model", "reasoning_effort", "model_reasoning_effort", "effort"].filter((key) => isGiven(args[key]));
  if (extra.length === 0) return kept(call);
  return broke(`the spawn passes ${extra.join(" and ")}`, "The root should have left that to the agent_type", call);
});

export const routes: Rule = {
  ...asked,
  *check(timeline) {
    const spawns = callsOf(timeline, "spawn_agent").filter(({ lane }) => lane);
    const message = unchecked(timeline, spawns);
    for (const finding of asked.check(timeline)) yield finding.verdict === "PASS" ? { ...finding, message } : finding;
    for (const spawn of spawns) {
      const record = recordOf(timeline, spawn);
      yield* asInstalled(timeline, spawn, record);
      if (record && spawn.lane!.type === "reviewer") yield* readOnly(timeline, spawn, record);
    }
  },
};

type Recorded = Event & { value: LaneRecord };

const recordOf = (timeline: Timeline, spawn: Call): Recorded | undefined =>
  recordsOf(timeline, spawn).find(({ value }) => value.path === spawn.lane!.path);

/** What a PASS does not cover. */
function unchecked(timeline: Timeline, spawns: Call[]): string {
  const unseen = spawns.filter((spawn) => !recordOf(timeline, spawn)?.value.turns.length).map(({ lane }) => lane!);
  const models = unseen.filter(({ started }) => !started?.model).length;
  const sandboxes = unseen.filter(({ type }) => type === "reviewer").length;
  const counts = [
    models > 0 && `${models} of the lanes' models`,
    sandboxes > 0 && `${sandboxes} of the reviewers' sandboxes`,
  ];
  return counts.some(Boolean) ? `; not at hand, and not checked: ${counts.filter(Boolean).join(" and ")}` : "";
}

function* asInstalled({ models }: Timeline, spawn: Call, record: Recorded | undefined): Generator<Finding> {
  const { name, type, started } = spawn.lane!;
  const wanted = models.get(type);
  const flaw =
    wanted && [started ?? {}, ...(record?.value.turns ?? [])].map((each) => mismatch(each, wanted)).find(Boolean);
  if (!flaw) return;
  const remedy = `The ${type} agent should be installed on that, or --routes should give its own as ${type}=MODEL:EFFORT`;
  yield broke(`${name}, a ${type}, ran ${flaw}`, remedy, spawn, record);
}

/** Codex 0.177 gives a lane its root's sandbox, whatever the agent's file says. No root or operator can prevent that. */
function* readOnly(timeline: Timeline, spawn: Call, record: Recorded): Generator<Finding> {
  const { file, turns, editedAt } = record.value;
  const turn = turns.find(({ sandbox = READ_ONLY }) => sandbox !== READ_ONLY);
  if (!turn) return;
  const what = `the reviewer ${spawn.lane!.name} ran in a ${turn.sandbox} sandbox (${file}:${turn.line})`;
  const remedy = "A reviewer should run in a read-only sandbox";
  const roots = timeline.turns.findLast(({ event }) => event.start < spawn.event.start);
  if (editedAt !== undefined) yield broke(`${what}, and changed a file (${file}:${editedAt})`, remedy, spawn, record);
  else if (roots?.sandbox !== turn.sandbox) yield broke(what, remedy, spawn, record);
  else {
    const why =
      "which Codex copies from the root in place of a read-only one; it applied no patch, but a command could write";
    yield unsure("unenforced", `${what}, ${why}`, spawn, record, roots);
  }
}
