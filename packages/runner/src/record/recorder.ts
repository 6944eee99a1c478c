import {
  type Access,
  type Action,
  type Call,
  type Event,
  type Incident,
  type IncidentName,
  LIMITS,
  type Outcome,
  type Run,
  Secrets,
  snapshot,
} from "#evidence";
import type { EventStore } from "../host.js";
import { callerFrame, sourceOf, userFrame } from "./lines.js";

export interface RecorderOptions {
  clock: { readonly now: number };
  /** The project's folder. */
  root: string;
  /** How many events get a source line. A stack costs more than all the rest of a step. */
  sources: number;
  /** Keeps the events in place of memory, with the secrets learnt so far replaced. */
  journal?: EventStore | undefined;
}

/** A longer first argument is data, and no key. */
const LONGEST_KEY = 200;

/** Most calls have a few short, primitive arguments, which need no copier. */
function argumentsAsTheyAre(input: unknown): unknown {
  if (!Array.isArray(input)) return snapshot(input);
  for (let at = 0; at < input.length; at++) {
    const each: unknown = input[at];
    const isPlain =
      typeof each === "string"
        ? each.length <= LONGEST_KEY
        : typeof each === "number" || typeof each === "boolean" || each === undefined;
    if (!isPlain) return snapshot(input);
  }
  return input.slice();
}

/** One run's events, in the order of a counter. */
export class Recorder {
  readonly secrets: Secrets = new Secrets(() =>
    this.options.journal?.redact((event) => this.secrets.redactEvent(event)),
  );
  readonly ambient: Run["ambient"] = [];
  /** Events were left out, since there were too many. */
  isFull = false;
  /** With a journal this stays empty, and only the events that have not ended are held, in `#open`. */
  readonly #events: Event[] = [];
  #open: Set<Event> | undefined;
  #count = 0;
  #place = 0;
  #closed = false;

  constructor(private readonly options: RecorderOptions) {}

  /** How many events there are so far. */
  get count(): number {
    return this.#count;
  }

  get secretCount(): number {
    return this.secrets.count;
  }

  /** A name as the record may hold it. */
  masked(name: string): string {
    return this.secrets.redact(name) as string;
  }

  /** The actions and calls whose outcome is not yet known. */
  get unended(): Event[] {
    return [...(this.#open ?? this.#events)].filter(isUnended);
  }

  /** The next place in the run's order. */
  place(): number {
    return this.#place++;
  }

  /** Records the start of an action or a call. Until `end`, its outcome is unknown. */
  begin(kind: "action" | "call", name: string, actor: string, input: unknown, via?: string): Action | Call {
    const event = {
      kind,
      id: this.#count,
      name,
      actor,
      time: this.options.clock.now,
      start: this.#place++,
      input: kind === "call" ? argumentsAsTheyAre(input) : snapshot(input),
      outcome: "unknown",
      output: undefined,
      error: undefined,
      effect: undefined,
      end: undefined,
      endTime: undefined,
    } as Action | Call;
    if (via !== undefined) (event as Action).via = via;
    return this.#add(event);
  }

  /** Whether the next event gets a source line. */
  get locates(): boolean {
    return this.#count <= this.options.sources && this.options.sources > 0;
  }

  /** The innermost line of the user's own on the present stack. */
  callerLine(): string | undefined {
    return sourceOf(callerFrame(), this.options.root);
  }

  lineOf(frame: ReturnType<typeof userFrame>): string | undefined {
    return sourceOf(frame, this.options.root);
  }

  lineIn(stack: string): string | undefined {
    return sourceOf(userFrame(stack), this.options.root);
  }

  /** Gives a call the line that the stack did not show, and what it touches. `key` narrows a guess at that. */
  locate(event: Action | Call, source: string | undefined, access?: readonly Access[], key?: unknown): void {
    const isKey = (typeof key === "string" && key.length <= LONGEST_KEY && !/\s/.test(key)) || typeof key === "number";
    if (source) event.source ??= source;
    if (access)
      event.access = access.map(({ resource, writes }) => ({
        resource: isKey ? `${resource}:${key}` : resource,
        writes,
      }));
  }

  /** Marks a call as I/O that nobody wrapped, perhaps made inside a controlled call. */
  markIo(event: Call, inside: number | undefined): void {
    event.io = true;
    // The queries of an app behind a driver are hidden by no call of their own.
    if (inside !== undefined && this.#events[inside]?.kind !== "action") event.inside = inside;
  }

  /** Marks what `inspect` recorded each of the two times that it looked. Each is a range of ids. */
  markLooks(...looks: [from: number, to: number][]): void {
    looks.forEach(([from, to], at) => {
      for (const event of this.#events.slice(from, to))
        if (event.actor === "world" && event.kind !== "incident") event.look = at + 1;
    });
  }

  /** Forgets the events from this id on. */
  forgetSince(id: number): void {
    this.#events.length = this.#count = id;
  }

  /** Forgets an event that has only just begun. Returns false if anything has happened since. */
  retract(event: Event): boolean {
    if (this.#events.at(-1) !== event || event.start !== this.#place - 1) return false;
    this.#events.pop();
    this.#count--;
    this.#place--;
    return true;
  }

  /** Records that the caller learned the outcome. `value` is the output if that is `ok`, and else the error. */
  end(event: Action | Call, outcome: Outcome, value: unknown): void {
    if (this.#closed) return;
    event.outcome = outcome;
    if (outcome === "ok") event.output = snapshot(value);
    else event.error = snapshot(value);
    event.end = this.#place++;
    event.endTime = this.options.clock.now;
    this.#journal(event);
  }

  /** Changes an event that is already recorded, such as a response whose body is still arriving. */
  amend<E extends Event>(event: E, changes: Partial<E>): void {
    if (this.#closed) return;
    for (const key of Object.keys(changes) as (keyof E)[]) event[key] = snapshot(changes[key]) as E[keyof E];
    this.#journal(event);
  }

  observe(name: string, actor: string, value: unknown): Event {
    const { options } = this;
    const copy = snapshot(value);
    const start = this.#place++;
    return this.#add({
      kind: "observation",
      id: this.#count,
      name,
      actor,
      time: options.clock.now,
      start,
      value: copy,
    });
  }

  fault(name: string, actor: string, target: string, value?: unknown, call?: Event): void {
    const event = { kind: "fault" as const, ...this.#stamp(actor), name, target, value: snapshot(value) };
    this.#add(call ? { ...event, call: call.id, source: call.source } : event);
  }

  incident(
    name: IncidentName,
    actor: string,
    message: string,
    more: Pick<Incident, "error" | "concerns" | "source"> = {},
  ): void {
    const stack: unknown = more.error instanceof Error ? more.error.stack : undefined;
    const source = typeof stack === "string" ? sourceOf(userFrame(stack), this.options.root) : more.source;
    const { error, concerns } = more;
    this.#add({ kind: "incident", ...this.#stamp(actor), name, message, error: snapshot(error), concerns, source });
  }

  /** Ends the record, and returns its events with their secrets replaced. */
  close(): Event[] {
    this.#closed = true;
    const { secrets } = this;
    const { journal } = this.options;
    // An open event is changed in place, as when it takes effect.
    if (journal) for (const event of this.unended) this.#journal(event);
    else for (const event of this.#events) secrets.findInEvent(event);
    const events = journal?.close() ?? this.#events;
    if (secrets.count > 0) events.forEach((event, id) => (events[id] = secrets.redactEvent(event)));
    return events;
  }

  #stamp(actor: string): Pick<Event, "id" | "actor" | "time" | "start"> {
    return { id: this.#count, actor, time: this.options.clock.now, start: this.#place++ };
  }

  #add<E extends Event>(event: E): E {
    if (this.#closed || (this.#count >= LIMITS.events && event.kind !== "incident" && this.#overflows())) return event;
    if (event.id < this.options.sources) event.source ??= this.callerLine();
    this.#count++;
    if (this.options.journal) this.#journal(event);
    else this.#events.push(event);
    return event;
  }

  #overflows(): boolean {
    if (this.options.journal) return false;
    if (!this.isFull) this.incident("gap", "world", `a run may record at most ${LIMITS.events} events`);
    return (this.isFull = true);
  }

  #journal(event: Event): void {
    const { journal } = this.options;
    if (!journal) return;
    (this.#open ??= new Set())[isUnended(event) ? "add" : "delete"](event);
    this.secrets.findInEvent(event);
    journal.put(this.secrets.redactEvent(event));
  }
}

const isUnended = (event: Event): boolean => "outcome" in event && event.end === undefined;
