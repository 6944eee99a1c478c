/** A transcript as the rules see it. */
import type { Action, Observation } from "inquest";
import type { FileState } from "../endings.js";
import type { Launch } from "../launch.js";
import type { Model } from "../routes.js";
import type { Delegation } from "./reading/wording.js";
import { fieldsOf, type Outcome, type Work } from "./reading/work.js";

/** How a turn or a lane runs, as far as Codex recorded it. */
export interface Settings {
  model?: string | undefined;
  effort?: string | undefined;
  sandbox?: string | undefined;
}

export interface Turn extends Settings {
  event: Observation;
}

export interface Lane {
  /** Codex's name for it, such as `/root/lane_a`. */
  path: string;
  /** The `task_name` that it was spawned with. */
  name: string;
  /** From its brief's first line. */
  task: string | undefined;
  /** Every word by which the root may refer to it. */
  names: string[];
  type: string;
  delegation: Delegation;
  spawn: Call;
  /** What Codex told the root of it. */
  started?: Settings & { thread: unknown };
}

export interface Watcher {
  session: string;
  label: string;
  start: Call;
  /** A Ctrl-C went to a session whose id is computed, and may have been its own. */
  mayBeStopped?: boolean;
}

/** What is in flight, as far as the root has been told. */
export interface InFlight {
  lanes: readonly Lane[];
  watchers: readonly Watcher[];
}

interface Placed<E> {
  event: E;
  /** Its position among the steps. */
  at: number;
  /** Just before the step. */
  before: InFlight;
  /** The root's model time from the first launch up to the step. */
  modelMs: number;
}

export interface Call extends Placed<Action> {
  kind: "call";
  tool: string;
  work: Work;
  outcome: Outcome;
  /** The lane that it spawned or addressed. */
  lane: Lane | undefined;
  /** It only fetches more output from this earlier call. */
  resumes: Call | undefined;
}

export interface Spoken extends Placed<Observation<{ text?: string }>> {
  kind: "operator" | "assistant";
}

export interface Launched extends Placed<Observation<{ text?: string }>>, Launch {
  kind: "launch";
  /** Milliseconds since 1970, or 0 if the line has no time. */
  wallTime: number;
  /** The turn that it came in. */
  turn: Turn | undefined;
}

export interface Return extends Placed<Observation<{ text?: string; failed?: boolean; encrypted?: boolean }>> {
  kind: "return";
  lane: Lane | undefined;
}

export interface Mark extends Placed<Observation<{ payload?: unknown }>> {
  kind: "compaction" | "turn-start" | "turn-end" | "turn-aborted";
}

export type Step = Call | Spoken | Launched | Return | Mark;

/** The value of a `file` event: a file that a launch calls for, as the audit found it. */
export interface RecordedFile extends Omit<Partial<FileState>, "type"> {
  role: "standing" | "closeout" | "LANES.md" | "QUESTIONS.md" | "LOOP.md";
  /** The line of the launch. */
  launch: number;
  path: string;
  type: FileState["type"] | "missing";
  sha256?: string;
}

/** The value of a `lane` event: what the rules need of a lane's own rollout. Its lines are that file's. */
export interface LaneRecord {
  file: string;
  thread: string;
  path: string;
  type: string;
  complete: boolean;
  turns: (Settings & { line: number })[];
  calls: LaneCall[];
  /** Where a reviewer first applied a patch. */
  editedAt?: number;
}

export interface LaneCall {
  line: number;
  tool: string;
  /** A short digest, to tell a call that is repeated. */
  input: string;
  timeoutMs: number | undefined;
  sleepMs: number;
  /** The cell or session that it waits on. */
  resumes: string | undefined;
  timedOut: boolean;
}

export interface Timeline {
  /** The folder that the root works in. */
  cwd: string;
  /** From the first launch on. Empty if there is none, or the transcript is a child's. */
  steps: Step[];
  launches: Launched[];
  /** Operator's messages that call it the root, but do not name exactly one closeout. */
  malformed: Observation<{ text?: string }>[];
  files: Observation<RecordedFile>[];
  routes: readonly string[];
  /** What each route should run on, and under `/root`, the root. */
  models: Map<string, Model>;
  turns: Turn[];
  /** By the path of the root's own lane that each is, or lies below. */
  lanes: Map<string, Observation<LaneRecord>[]>;
  /** What is in flight at the end. */
  after: InFlight;
}

export const isCall = (step: Step, ...tools: string[]): boolean =>
  step.kind === "call" && (tools.length === 0 || tools.includes(step.tool));

export const callsOf = ({ steps }: Pick<Timeline, "steps">, ...tools: string[]): Call[] =>
  steps.filter((step): step is Call => isCall(step, ...tools));

export const isWait = (step: Step): boolean => isCall(step, "wait_agent");

/** The words of a step: a message's text, or a call's input. */
export function textOf(step: Step): string {
  const { text, payload } = step.kind === "call" ? {} : fieldsOf(step.event.value);
  const value = step.kind === "call" ? step.event.input : (text ?? fieldsOf(payload)["last_agent_message"]);
  const flat = (part: unknown): string =>
    typeof part === "object" && part !== null ? Object.values(part).map(flat).join("\n") : String(part ?? "");
  // In a cell, `\nL1` is a line ending and then a name.
  return step.kind === "call" ? flat(value).replaceAll("\\n", "\n") : flat(value);
}

/** The `message` of a spawn or a follow-up. */
export const briefOf = ({ event }: Call): string => String(fieldsOf(event.input)["message"] ?? "");

/** Whether a step tells the operator something: a message, or a write to one of the run's files. */
export const tells = (step: Step): boolean =>
  step.kind === "assistant" || (step.kind === "call" && step.work.touches.some(({ how }) => how !== "reads"));

export const outputOf = ({ event }: Call): string => (typeof event.output === "string" ? event.output : "");

export const timedOut = (call: Call): boolean => /"timed_out"\s*:\s*true/.test(outputOf(call));

/** Whether a step was taken with a call's output in hand, and not beside it. */
export const follows = (step: Step, call: Call): boolean => step.event.start > (call.event.end ?? Infinity);

/** The steps after one, up to the first that `ends` the stepsAfter, and that one if there is one. */
export function stepsAfter({ steps }: Timeline, from: Step, ends: (step: Step) => boolean): [Step[], Step | undefined] {
  let to = from.at + 1;
  while (to < steps.length && !ends(steps[to]!)) to++;
  return [steps.slice(from.at + 1, to), steps[to]];
}

/** The steps before one, back to the last that `starts` the stepsAfter, which is left out. */
export function stepsBefore({ steps }: Timeline, to: Step, starts: (step: Step) => boolean): Step[] {
  let from = to.at;
  while (from > 0 && !starts(steps[from - 1]!)) from--;
  return steps.slice(from, to.at);
}

/** The records of the lane that a spawn started, and of the lanes below it. */
export function recordsOf({ lanes }: Timeline, { lane }: Call): Observation<LaneRecord>[] {
  const thread = lane?.started?.thread;
  const isOther = ({ path, thread: id }: LaneRecord): boolean => path === lane!.path && !!thread && id !== thread;
  return lanes.get(lane?.path ?? "")?.filter(({ value }) => !isOther(value)) ?? [];
}

export const launchOf = ({ launches }: Timeline, step: Step): Launched => launches.findLast(({ at }) => at <= step.at)!;

/** A file of the launch that a step belongs to, if the audit found it. */
export function fileOf(
  timeline: Timeline,
  step: Step,
  role: RecordedFile["role"],
): Observation<RecordedFile> | undefined {
  const { start } = launchOf(timeline, step).event;
  return timeline.files.find(({ value }) => value.role === role && value.launch === start && value.type !== "missing");
}
