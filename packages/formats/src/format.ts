import type { Event, Incident, Run } from "#evidence";
import type { TimeUnit } from "./jepsen/time-unit.js";
import type { Source } from "./source/source.js";

/** How to read a history. Plain data, so that a receipt can keep it. */
export interface ReadOptions {
  /** How events name the file in their `source`. By default, its path as given. */
  label?: string;
  /** Whether each value of a Jepsen history is `[key value]`. By default the operations show it. */
  independentKeys?: boolean;
  /** The unit of a Jepsen history's times, where they are numbers. By default their size shows it. */
  timeUnit?: TimeUnit;
}

/** What a format makes of a file. */
export interface Contents {
  run: Run;
  /** Plain sentences on what was left out or assumed. */
  notes: string[];
}

/** One kind of file that can be read as events. */
export interface Format {
  /** For people, such as `Jepsen EDN`. */
  name: string;
  /** Whether the start of a file's text is of this format. The text may stop anywhere. */
  recognises(head: string): boolean;
  /** Reads the whole file. Throws `source.bad(line, cause)` for what it cannot read. */
  read(source: Source, options: ReadOptions): Contents;
}

/** The incident that says that events are missing at a line. Push it onto `events`. */
export function gapAt(events: readonly Event[], source: Source, line: number, cause: string): Incident {
  let [start, time] = [0, 0];
  for (const event of events) {
    start = Math.max(start, event.start + 1, "end" in event ? (event.end ?? 0) + 1 : 0);
    time = Math.max(time, event.time, "endTime" in event ? (event.endTime ?? 0) : 0);
  }
  const place = source.place(line);
  const message = `${place}: ${cause}`;
  return { kind: "incident", id: events.length, name: "gap", actor: "history", time, start, message, source: place };
}
