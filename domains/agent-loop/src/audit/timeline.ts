/** Turns a rollout's events into the steps that the rules judge. */
import type { Action, Event, Observation, Run } from "inquest";
import type { RolloutMail, RolloutMessage, RolloutSession } from "inquest/rollout";
import { launchIn, namesTheRoot } from "../launch.js";
import { type Model, ROOT_MODEL, ROUTES } from "../routes.js";
import { Tracker } from "./in-flight.js";
import { settingsOf } from "./reading/settings.js";
import { fieldsOf, NO_WORK, outcomeOf, resumedBy, UNREMARKABLE, workOf } from "./reading/work.js";
import {
  type Call,
  type LaneRecord,
  type Launched,
  outputOf,
  type RecordedFile,
  type Step,
  type Timeline,
  type Turn,
} from "./steps.js";

const built = new WeakMap<Event[], Timeline>();

/** All the rules share one reading of a run. */
export function timelineOf({ events }: Pick<Run, "events">): Timeline {
  if (!built.has(events)) built.set(events, new TimelineBuilder().over(events));
  return built.get(events)!;
}

/** A lane's calls, read as a root's are. */
export const stepsOfLane = (events: readonly Event[]): Step[] => new TimelineBuilder().calls(events);

/** Model time is wall time in which the root had a turn, and no call was waiting for its output. */
class ModelTime {
  #now: number | undefined;
  #busyUntil = -Infinity;
  #total = 0;
  betweenTurns = false;

  at(time: number): number {
    const from = Math.max(this.#now ?? time, this.#busyUntil);
    if (!this.betweenTurns && time > from) this.#total += time - from;
    this.#now = Math.max(this.#now ?? time, time);
    return this.#total;
  }

  busyUntil(time: number): void {
    this.#busyUntil = Math.max(this.#busyUntil, time);
  }
}

class TimelineBuilder {
  readonly #tracker = new Tracker();
  readonly #clock = new ModelTime();
  /** The calls that left a cell or a session running, by its id. */
  readonly #running = new Map<string, Call>();
  /** The turn under way, once its context is known, and the launch that it has brought. */
  #turn: Turn | undefined;
  #launchOfTurn: Launched | undefined;
  /** The spawns whose output may be still to come. */
  #spawns: Call[] = [];
  readonly #timeline: Timeline = {
    cwd: "/",
    steps: [],
    launches: [],
    malformed: [],
    files: [],
    routes: Object.keys(ROUTES),
    models: new Map([...Object.entries(ROUTES), ["/root", ROOT_MODEL]]),
    turns: [],
    lanes: new Map(),
    after: this.#tracker.now,
  };

  over(events: readonly Event[]): Timeline {
    const session = events.find((event) => event.kind === "observation" && event.name === "session");
    const { child, payload } = ((session as Observation | undefined)?.value ?? {}) as Partial<RolloutSession>;
    if (child) return this.#timeline;
    if (typeof payload?.["cwd"] === "string") this.#timeline.cwd = payload["cwd"];
    for (const event of events) {
      if (event.kind === "observation") this.#observe(event);
      else if (event.kind === "action" && this.#timeline.launches.length > 0) this.#call(event);
    }
    return { ...this.#timeline, after: this.#tracker.now };
  }

  calls(events: readonly Event[]): Step[] {
    for (const event of events) if (event.kind === "action") this.#call(event);
    return this.#timeline.steps;
  }

  #observe(event: Observation): void {
    const timeline = this.#timeline;
    const kind = event.name;
    if (/^turn-(end|aborted)$/.test(kind)) this.#turn = this.#launchOfTurn = undefined;
    if (kind === "file") timeline.files.push(event as Observation<RecordedFile>);
    else if (kind === "routes") timeline.routes = event.value as string[];
    else if (kind === "models") {
      for (const [type, model] of Object.entries(event.value as Record<string, Model>))
        timeline.models.set(type, model);
    } else if (kind === "lane") this.#lane(event as Observation<LaneRecord>);
    else if (kind === "turn_context") this.#context(event);
    else if (kind === "event_msg/item_completed") this.#item(event);
    else if (kind === "operator") this.#operator(event as Observation<Partial<RolloutMessage>>);
    else if (timeline.launches.length === 0) return;
    else if (kind === "return") {
      const step = this.#add(event, { kind, lane: undefined });
      Object.assign(step, { lane: this.#tracker.returned(String((event.value as RolloutMail).from)) });
    } else if (/^(assistant|compaction|turn-(start|end|aborted))$/.test(kind)) this.#add(event, { kind });
  }

  #lane(event: Observation<LaneRecord>): void {
    const { lanes } = this.#timeline;
    const top = event.value.path.split("/", 3).join("/");
    lanes.set(top, [...(lanes.get(top) ?? []), event]);
  }

  #context(event: Observation): void {
    this.#turn = { event, ...settingsOf(fieldsOf(fieldsOf(event.value)["payload"])) };
    this.#timeline.turns.push(this.#turn);
    if (this.#launchOfTurn) this.#launchOfTurn.turn ??= this.#turn;
  }

  /** Codex tells of a new lane between its spawn and the spawn's output. No other item is read: they can be large. */
  #item(event: Observation): void {
    this.#spawns = this.#spawns.filter((spawn) => event.start < spawn.event.end!);
    if (this.#spawns.length === 0) return;
    const item = fieldsOf(fieldsOf(fieldsOf(event.value)["payload"])["item"]);
    const lane = this.#spawns.find((spawn) => spawn.lane!.path === item["agent_path"])?.lane;
    if (lane && item["kind"] === "started") lane.started = { ...settingsOf(item), thread: item["agent_thread_id"] };
  }

  #operator(event: Observation<Partial<RolloutMessage>>): void {
    const { cwd, launches, malformed } = this.#timeline;
    const { text = "", timestamp } = event.value;
    const launch = launchIn(text, cwd);
    if (launch) {
      const wallTime = Date.parse(String(timestamp)) || 0;
      this.#launchOfTurn = this.#add(event, { kind: "launch", ...launch, wallTime, turn: this.#turn }) as Launched;
      launches.push(this.#launchOfTurn);
      return;
    }
    if (namesTheRoot(text)) malformed.push(event);
    if (launches.length > 0) this.#add(event, { kind: "operator" });
  }

  #call(event: Action): void {
    const { input, name: tool } = event;
    const work = workOf(tool, input);
    const fields = { kind: "call", tool, work, outcome: UNREMARKABLE, lane: undefined, resumes: undefined };
    const call = this.#add(event, fields) as Call;
    this.#clock.busyUntil(event.endTime ?? event.time);

    call.resumes = this.#running.get(resumedBy(tool, input, work) ?? "");

    const isPlain = work.commands.length + work.touches.length + work.keystrokes.length === 0;
    if (!isPlain || (work === NO_WORK && call.resumes)) this.#readOutput(call);
    this.#tracker.called(call);
    if (tool === "spawn_agent" && call.lane) this.#spawns.push(call);
  }

  #readOutput(call: Call): void {
    const outcome = (call.outcome = outcomeOf(outputOf(call)));
    const origin = call.resumes ?? call;
    if (call.tool === "wait") origin.outcome = outcome;
    if (outcome.runningCell !== undefined) this.#running.set(`cell ${outcome.runningCell}`, origin);
    for (const session of outcome.sessions) this.#running.set(`session ${session}`, origin);
  }

  #add(event: Event, fields: { kind: string; [field: string]: unknown }): Step {
    const { steps } = this.#timeline;
    const modelMs = this.#clock.at(event.time);
    this.#clock.betweenTurns = fields.kind === "turn-end" || fields.kind === "turn-aborted";
    const step = { event, at: steps.length, before: this.#tracker.now, modelMs, ...fields } as Step;
    steps.push(step);
    return step;
  }
}
