/**
 * How a call ended. `refused` provably had no effect. `error` may have had one. `unknown` may have had one, or may
 * yet have one at any later time.
 */
export type Outcome = "ok" | "error" | "refused" | "unknown";

interface Recorded {
  /** Unique in its run, and the event's index in `Run.events`. Verdicts cite it. */
  id: number;
  name: string;
  actor: string;
  /** Milliseconds since the run began, on the run's clock. */
  time: number;
  /** The place in the run's order: a counter in a live run. Equal places are concurrent. */
  start: number;
  /** Where it came from, as `file:line`. Not part of the evidence digest. */
  source?: string;
  /** Facts that differ between equal runs, such as a pid. Not part of the evidence digest. */
  ambient?: Record<string, unknown>;
  /** If `inspect` looked twice, before and after the leftover timers: which look recorded it, 1 or 2. */
  look?: number;
}

/** Something that a call touches, such as a path, a table or a key. */
export interface Access {
  resource: string;
  writes: boolean;
}

interface Interval<I, O> extends Recorded {
  input: I;
  outcome: Outcome;
  output: O;
  error: unknown;
  /** The place at which the caller learned the outcome; `undefined` if it never did. */
  end: number | undefined;
  endTime: number | undefined;
  /** What it touched, in runs that take source lines. For a controlled call it is a guess. Not part of the digest. */
  access?: Access[];
}

/** Something an actor did, recorded by `act` or by a driver. */
export interface Action<I = unknown, O = unknown> extends Interval<I, O> {
  kind: "action";
  /** The driver that recorded it, such as `http`. */
  via?: string;
  /** It is `refused` only because a call inside it was. It may have changed memory before that. */
  inferred?: boolean;
  /** The place at which the scheduler let it take effect, if it was scheduled. */
  effect?: number;
}

/** A call through `world.control`, named `control.method`. Its input is the list of arguments. */
export interface Call<I = unknown[], O = unknown> extends Interval<I, O> {
  kind: "call";
  /** It is I/O that nobody wrapped, such as `fs.writeFile`. The evidence digest leaves out its values. */
  io?: boolean;
  /** The id of the controlled call that made this I/O, if one did. */
  inside?: number;
  /** The place at which the scheduler let it take effect. */
  effect?: number;
}

/** A value as it was at one moment. */
export interface Observation<T = unknown> extends Recorded {
  kind: "observation";
  value: T;
}

/** A fault that was injected, named for its kind. */
export interface Fault extends Recorded {
  kind: "fault";
  /** What it struck: a call's name, a task, a link. */
  target: string;
  /** The id of the call that it struck. */
  call?: number;
  value?: unknown;
}

export type IncidentName =
  | "uncaught-error"
  | "unhandled-rejection"
  | "deadlock"
  | "timeout"
  | "step-limit"
  | "exited"
  | "interrupted"
  | "setup-error"
  | "inspect-error"
  | "cleanup-error"
  | "uncontrolled"
  | "gap";

/** Something that went wrong with the run itself. A `gap` says that events are missing. */
export interface Incident extends Recorded {
  kind: "incident";
  name: IncidentName;
  message: string;
  error?: unknown;
  /** The events that it concerns, such as the calls that a deadlock left waiting. */
  concerns?: number[];
}

export type Event = Action | Call | Observation | Fault | Incident;

/** One choice of the scheduler. A step is known by its actor, point, name and `nth`, which outlive most edits. */
export interface Choice {
  actor: string;
  /** `blocked` and `unblocked` are marks in receipts of 0.1.0, which a replay passes over. `random` is a number drawn. */
  point: "start" | "call" | "reply" | "timer" | "blocked" | "unblocked" | "random";
  name: string;
  /** Counts this actor's calls of this name, from 1. */
  nth: number;
  fault?: string;
  /** The number drawn, or a fault's share of its greatest size: at least 0 and at most 1. */
  amount?: number;
  /** It was released this many microtasks after the step before it, with no wait for that one to come to rest. */
  overlap?: number | undefined;
  /** It was taken as it was offered, as a call with no control is. */
  inline?: boolean | undefined;
  /** For a request that waited for a lock and then succeeded: how many choices had been made when its reply came. */
  woke?: number;
  /** The id of its event, in runs that take source lines. */
  event?: number;
}

/** What the clocks read as a run on virtual time began, in milliseconds. */
export interface Epoch {
  /** `Date.now()` */
  date: number;
  /** `performance.now()` */
  uptime: number;
  /** `process.hrtime()` */
  hrtime: number;
}

/** Where a run's input came from: the search's run number, then the shrinks taken from it. */
export interface Origin {
  seed: number;
  index: number;
  shrinks: number[];
  /** A stored run on virtual time that has none began at 2030-01-01 UTC. */
  epoch?: Epoch;
}

/** Everything recorded of one run or one imported history. */
export interface Run {
  origin: Origin;
  /** `none` is a history with no times: its events have an order, and their `time` says nothing. */
  clock: "virtual" | "real" | "none";
  input: unknown;
  schedule: Choice[];
  events: Event[];
  /** False when the run was cut short or events are missing. */
  complete: boolean;
  endTime: number;
  /** Each control that the run declared, and whether a call reached it. */
  controls: [name: string, reached: boolean][];
  /** How many secrets were replaced by placeholders. */
  secrets: number;
  /** Text that differs between equal runs, such as a port or a folder. The digest sees the label in its place. */
  ambient: [label: string, text: string][];
}

/** A complete run of these events, for evidence that no scheduler produced. */
export function runOf(events: Event[], rest: Partial<Run> = {}): Run {
  return {
    origin: { seed: 0, index: 0, shrinks: [] },
    clock: "real",
    input: undefined,
    schedule: [],
    events,
    complete: !events.some((event) => event.kind === "incident" && event.name === "gap"),
    endTime: events.reduce((last, event) => Math.max(last, ("endTime" in event && event.endTime) || event.time), 0),
    controls: [],
    secrets: 0,
    ambient: [],
    ...rest,
  };
}

/** The fields of an event that hold users' values. */
export const VALUE_FIELDS = ["input", "output", "error", "value"] as const;
