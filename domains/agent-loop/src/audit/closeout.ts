import { basename, normalize } from "node:path";
import type { Observation } from "inquest";
import { locate } from "../launch.js";
import type { Touch } from "./reading/touches.js";
import {
  type Call,
  callsOf,
  fileOf,
  type Launched,
  type RecordedFile,
  type Step,
  stepsAfter,
  type Timeline,
} from "./steps.js";

export interface Write extends Touch {
  call: Call;
}

/** The calls that write a file, or may have. One that failed may have done so after the write. */
export function writesOf(calls: Call[], file: string): Write[] {
  return calls.flatMap((call) => {
    const { failed, refused } = call.outcome;
    const touches = refused ? [] : call.work.touches.filter((each) => each.file === file && each.how !== "reads");
    const isSure = !failed && call.event.end !== undefined;
    return touches.map((touch): Write => ({ ...touch, how: isSure ? touch.how : "maybe", call }));
  });
}

/** All that is known of a launch's closeout. */
export interface Closeout {
  name: string;
  /** From the launch to the next one. */
  steps: Step[];
  writes: Write[];
  file: Observation<RecordedFile> | undefined;
}

export function closeoutOf(timeline: Timeline, launch: Launched): Closeout {
  const [steps] = stepsAfter(timeline, launch, ({ kind }) => kind === "launch");
  const name = basename(launch.closeout);
  // A file of that name in another folder is no closeout. A bare name may be either, after a `cd`.
  const isThere = (path = ""): boolean =>
    normalize(path) === `codex/${name}` || locate(path, timeline.cwd) === launch.closeout;
  const writes = writesOf(callsOf({ steps }), name).map((write): Write =>
    isThere(write.path) ? write : { ...write, how: "maybe", exact: false },
  );
  return { name, steps, writes, file: fileOf(timeline, launch, "closeout") };
}
