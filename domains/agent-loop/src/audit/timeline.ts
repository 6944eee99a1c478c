/** Folds a rollout's events into the steps that the rules judge. */
import type { Action, Event, Observation, Run } from "inquest";
import type { RolloutMail, RolloutMessage, RolloutSession } from "inquest/rollout";
import { launchIn, namesTheRoot } from "../launch.js";
import { Tracker } from "./in-flight.js";
import { fieldsOf, NO_WORK, outcomeOf, UNREMARKABLE, workOf } from "./reading/work.js";
import { type Call, outputOf, type RecordedFile, type Step, type Timeline } from "./steps.js";

export const DEFAULT_ROUTES = ["worker", "senior", "senior-escalation", "reviewer", "scout"];

const folded = new WeakMap<Event[], Timeline>();

/** All the rules share one reading of a run. */
export function timelineOf({ events }: Pick<Run, "events">): Timeline {
  if (!folded.has(events)) folded.set(events, new Fold().over(events));
  return folded.get(events)!;
}

/** Model time is wall time in which the root had a turn, and no call was waiting for its output. */
class ModelClock {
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

class Fold {
  readonly #tracker = new Tracker();
  readonly #clock = new ModelClock();
  /** The calls that left a cell or a session running, by its id. */
  readonly #running = new Map<string, Call>();
  readonly #timeline: Timeline = {
    cwd: "/",
    steps: [],
    launches: [],
    misfires: [],
    files: [],
    routes: DEFAULT_ROUTES,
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

  #observe(event: Observation): void {
    const timeline = this.#timeline;
    const kind = event.name;
    if (kind === "file") timeline.files.push(event as Observation<RecordedFile>);
    else if (kind === "routes") timeline.routes = event.value as string[];
    else if (kind === "operator") this.#operator(event as Observation<Partial<RolloutMessage>>);
    else if (timeline.launches.length === 0) return;
    else if (kind === "return") {
      const step = this.#add(event, { kind, lane: undefined });
      Object.assign(step, { lane: this.#tracker.returned(String((event.value as RolloutMail).from)) });
    } else if (/^(assistant|compaction|turn-(start|end|aborted))$/.test(kind)) this.#add(event, { kind });
  }

  #operator(event: Observation<Partial<RolloutMessage>>): void {
    const { cwd, launches, misfires } = this.#timeline;
    const { text = "", timestamp } = event.value;
    const launch = launchIn(text, cwd);
    if (launch) {
      const wallTime = Date.parse(String(timestamp)) || 0;
      launches.push(this.#add(event, { kind: "launch", ...launch, wallTime }) as Step & { kind: "launch" });
      return;
    }
    if (namesTheRoot(text)) misfires.push(event);
    if (launches.length > 0) this.#add(event, { kind: "operator" });
  }

  #call(event: Action): void {
    const { input, name: tool } = event;
    const work = workOf(tool, input);
    const fields = { kind: "call", tool, work, outcome: UNREMARKABLE, lane: undefined, resumes: undefined };
    const call = this.#add(event, fields) as Call;
    this.#clock.busyUntil(event.endTime ?? event.time);

    const poll = work.keystrokes.length === 1 && !work.runsShell ? work.keystrokes[0] : undefined;
    if (tool === "wait") call.resumes = this.#running.get(`cell ${fieldsOf(input)["cell_id"]}`);
    else if (poll?.chars === "") call.resumes = this.#running.get(`session ${poll.session}`);

    const isPlain = work.commands.length + work.touches.length + work.keystrokes.length === 0;
    if (!isPlain || (work === NO_WORK && call.resumes)) this.#readOutput(call);
    this.#tracker.called(call);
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
