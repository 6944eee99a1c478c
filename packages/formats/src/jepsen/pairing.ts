import { isDeepStrictEqual } from "node:util";
import { BadInput, type Event, runOf } from "#evidence";
import { type Contents, gapAt, type ReadOptions } from "../format.js";
import type { Source } from "../source/source.js";
import { orderByTime } from "../timing.js";
import { Clock } from "./clock.js";
import { type Entry, isNemesis, UPDATES } from "./entry.js";
import { type Operation, showsBareLists, showsIndependentKeys, splitKey } from "./keys.js";
import { believableUnits, inMilliseconds, TIME_UNITS, type TimeUnit, UNIT_NAMES } from "./time-unit.js";

const same = (a: unknown, b: unknown): boolean => a === b || (typeof a === "object" && isDeepStrictEqual(a, b));

/** Whether a completion's value is plainly another than its invocation's, not just a reply of some other shape. */
function contradicts(invoked: unknown, completed: unknown): boolean {
  if (Array.isArray(invoked) && Array.isArray(completed)) {
    return invoked.length === completed.length && invoked.some((item, at) => contradicts(item, completed[at]));
  }
  return typeof invoked === typeof completed && typeof invoked !== "object" && !Object.is(invoked, completed);
}

/** Joins each invocation to its completion as one action, and refuses a history that cannot have happened. */
export class Pairing {
  readonly operations: Operation[] = [];

  readonly #events: Event[] = [];
  /** The line of each event. */
  readonly #lines: number[] = [];
  /** Each process's latest operation. */
  readonly #processes = new Map<string, { operation: Operation; open: boolean }>();
  readonly #clock: Clock;
  #hasProcesses: boolean | undefined;

  constructor(
    private readonly source: Source,
    private readonly options: ReadOptions,
    stampsOrder: boolean,
  ) {
    this.#clock = new Clock(stampsOrder);
  }

  add(entry: Entry): void {
    const { line, process, type, f } = entry;
    if (isNemesis(process)) return this.#fault(entry);
    if ((this.#hasProcesses ??= process !== undefined) !== (process !== undefined)) {
      throw this.source.bad(line, "some operations name their process, and some do not");
    }
    // With no processes named, only its `f` ties a completion to an invocation.
    const actor = process ?? f;
    const latest = this.#processes.get(actor);
    this.#clock.advance(entry);
    if (type !== "invoke") {
      if (!latest?.open) throw this.#impossible(entry, `completes a ${f} that it did not invoke`);
      latest.open = false;
      return this.#complete(latest.operation, entry);
    }
    if (
      latest?.open ||
      (latest && this.#clock.unsorted && this.#clock.time < (latest.operation.endTime ?? -Infinity))
    ) {
      const { name, id } = latest.operation;
      throw this.#impossible(entry, `invokes a ${f} before its ${name} from line ${this.#lines[id]} has completed`);
    }
    this.#processes.set(actor, { operation: this.#invoke(entry, actor), open: true });
  }

  /** The history. `cutAt` is the line at which the file is cut short, if it is. */
  finish(cutAt: number | undefined): Contents {
    const { source, operations } = this;
    const events = this.#events;
    const notes: string[] = [];
    if (this.options.independentKeys ?? showsIndependentKeys(operations)) {
      const areListsBare = showsBareLists(operations);
      for (const operation of operations) {
        const wrong = splitKey(operation, areListsBare);
        if (wrong) throw source.bad(this.#lines[operation.id]!, wrong);
      }
      notes.push("Each value was read as [key value], as Jepsen writes independent keys.");
    }
    if (this.#clock.unsorted) {
      orderByTime(events);
      notes.push("The operations are not in the order of their times, and have no index, so the times order them.");
    }
    const units = this.#units();
    const [unit = "ns"] = units;
    for (const event of events) {
      event.time = inMilliseconds(event.time, unit);
      if ("endTime" in event && event.endTime !== undefined) event.endTime = inMilliseconds(event.endTime, unit);
    }
    const names = units.map((each) => UNIT_NAMES[each]).join(" or ");
    if (units.length > 1) notes.push(`The times may be ${names}, so they give only an order. --time-unit says which.`);
    else if (unit !== "ns" && !this.options.timeUnit) notes.push(`The times were read as ${names} since 1970.`);
    if (cutAt !== undefined) {
      const gap = gapAt(events, source, cutAt, "the file is cut short");
      // When the lines are not in the order of their times, those that are missing may be from any time.
      events.push(this.#clock.unsorted ? { ...gap, start: 0 } : gap);
    }
    return { run: runOf(events, { clock: units.length === 1 ? "real" : "none" }), notes };
  }

  /** The units that the times may be in; none if some entries have no time. */
  #units(): TimeUnit[] {
    const { complete, hasDates, origin } = this.#clock;
    if (!complete) return [];
    if (hasDates) return ["ns"];
    const { timeUnit } = this.options;
    if (timeUnit && !TIME_UNITS.includes(timeUnit))
      throw new BadInput(`timeUnit must be one of ${TIME_UNITS.join(", ")}`);
    if (timeUnit) return [timeUnit];
    const durations = new Float64Array(this.operations.length);
    let [ended, span] = [0, 0];
    for (const { time, endTime } of this.operations) {
      if (endTime !== undefined) durations[ended++] = endTime - time;
      span = Math.max(span, Math.abs(endTime ?? time));
    }
    return believableUnits({ first: origin, span, usual: durations.subarray(0, ended).sort()[ended >> 1] ?? span });
  }

  #impossible({ line, process }: Entry, what: string): Error {
    return this.source.bad(line, `${process === undefined ? "the unnamed process" : `process ${process}`} ${what}`);
  }

  #invoke({ line, f, key, value, rest }: Entry, actor: string): Operation {
    const operation: Operation = {
      kind: "action",
      id: this.#events.length,
      name: f,
      actor,
      // Were it first a whole number, V8 would make each operation anew when `finish` turned that into a fraction.
      time: NaN,
      start: this.#clock.place,
      source: this.source.place(line),
      input: key === undefined ? { f, value } : { f, key, value },
      outcome: "unknown",
      output: undefined,
      error: undefined,
      end: undefined,
      endTime: undefined,
    };
    operation.time = this.#clock.time;
    if (rest) operation.ambient = rest;
    this.operations.push(operation);
    this.#push(operation, line);
    return operation;
  }

  #complete(operation: Operation, entry: Entry): void {
    const { type, value, error, rest } = entry;
    const wrong = this.#mismatch(operation, entry);
    if (wrong) throw this.source.bad(entry.line, `${wrong} its invocation on line ${this.#lines[operation.id]}`);
    if (rest) operation.ambient = operation.ambient ? Object.assign(operation.ambient, rest) : rest;
    // Early Jepsen gave the cause, such as `:timed-out`, in the place of the value.
    const isCause = type !== "ok" && typeof value === "string" && value !== operation.input.value;
    operation.error = error ?? (isCause ? value : undefined);
    if (type === "info") return;
    operation.outcome = type === "ok" ? "ok" : "refused";
    operation.end = this.#clock.place;
    operation.endTime = this.#clock.time;
    if (type !== "ok") return;
    operation.output = value;
    // A client may choose what to write as it goes, and say so only when it is done.
    if (operation.input.value === null && UPDATES.has(entry.f)) operation.input.value = value;
  }

  #mismatch({ input, time }: Operation, { type, f, key, value }: Entry): string | undefined {
    if (f !== input.f) return `this ${f} is not the ${input.f} of`;
    if (key !== undefined && !same(key, input.key)) return `the key of this ${f} differs from that of`;
    if (type === "ok" && UPDATES.has(f) && contradicts(input.value, value)) {
      return `the value of this ${f} differs from that of`;
    }
    const clock = this.#clock;
    return clock.stampsOrder && clock.complete && clock.time < time ? `this ${f} has a time before that of` : undefined;
  }

  #fault({ line, process, f, value, time }: Entry): void {
    const clock = this.#clock;
    this.#push(
      {
        kind: "fault",
        id: this.#events.length,
        name: f,
        actor: process!,
        time: time === undefined ? clock.time : clock.since(time),
        start: Math.max(clock.place, 0),
        source: this.source.place(line),
        target: "system",
        value,
      },
      line,
    );
  }

  #push(event: Event, line: number): void {
    this.#events.push(event);
    this.#lines.push(line);
  }
}
