import { type Action, type Event, snapshot } from "#evidence";
import { type RolloutEntry, rolloutEntry } from "./entry.js";
import { LineStore } from "./line-store.js";

/** Past this many characters of a rollout, values go to disk, so that memory follows lines and not bytes. */
const RESIDENT_LENGTH = 4 * 2 ** 20;

type Field = "value" | "input" | "output";

/** Turns a rollout's lines into events. An event's `start` is its line, and an action's `end` its output's. */
export class Recorder {
  readonly #events: Event[] = [];
  readonly #unanswered = new Map<string, Action>();
  readonly #names = new Map<string, string>();
  readonly #store = new LineStore();
  /** One getter for each field, shared by all events so that they keep one shape. */
  readonly #getters = storeGetters(this.#store);
  #length = 0;
  #self: string | undefined;
  #epoch: number | undefined;
  #time = 0;
  #awaitsCopy: (RolloutEntry & { value: { text: string } }) | undefined;

  /** Records a line. `number` counts on through the files of one history, and `source` names the file and its line. */
  add(entry: RolloutEntry, text: string, number: number, source: string): void {
    const at = Date.parse(String(entry.line.timestamp));
    if (!Number.isNaN(at)) this.#time = smallIfItFits(at - (this.#epoch ??= at));
    if (entry.kind === "session") this.#self ??= entry.value.child ? agentPath(entry) : "root";

    const [event, field, value] = this.#eventFor(entry, number, source);
    if ((this.#length += text.length) <= RESIDENT_LENGTH || (entry.kind === "output" && field === "value")) {
      Object.assign(event, { [field]: snapshot(value) });
    } else {
      this.#store.put(number, text);
      Object.defineProperty(event, field, this.#getters[field]);
    }
  }

  finish(): Event[] {
    for (const event of this.#events) if (event.kind === "action" && event.end === undefined) event.output = undefined;
    return this.#events;
  }

  #eventFor(entry: RolloutEntry, start: number, source: string): [Event, Field, unknown] {
    const call = entry.kind === "output" && this.#unanswered.get(entry.callId);
    if (call) {
      this.#unanswered.delete(entry.callId);
      // A rollout has no success flag: a refusal is an output like any other.
      return [Object.assign(call, { outcome: "ok", end: start, endTime: this.#time }), "output", entry.value];
    }

    const [id, time, actor] = [this.#events.length, this.#time, this.#actorOf(entry)];
    if (entry.kind === "call") {
      const name = this.#shared(entry.tool);
      const action = {
        kind: "action",
        id,
        name,
        actor,
        time,
        start,
        source,
        outcome: "unknown",
        error: undefined,
        end: undefined,
        endTime: undefined,
      } as Action;
      this.#unanswered.set(entry.callId, action);
      this.#events.push(action);
      this.#awaitsCopy = undefined;
      return [action, "input", entry.value];
    }
    const isPlain = entry.kind === "other" || entry.kind === "output" || this.#isCopy(entry);
    const name = isPlain ? this.#shared(typeOf(entry)) : entry.kind;
    const event = { kind: "observation", id, name, actor: isPlain ? "codex" : actor, time, start, source } as Event;
    this.#events.push(event);
    return [event, "value", entry.kind === "output" ? entry.line : entry.value];
  }

  /** Codex writes most messages twice, once for the model and once for the screen. Only the first is the message. */
  #isCopy(entry: RolloutEntry): boolean {
    if (entry.kind !== "operator" && entry.kind !== "assistant") return false;
    const first = this.#awaitsCopy;
    const isCopy =
      first?.kind === entry.kind && first.line.type !== entry.line.type && first.value.text === entry.value.text;
    this.#awaitsCopy = isCopy ? undefined : entry;
    return isCopy;
  }

  #actorOf(entry: RolloutEntry): string {
    if (entry.kind === "operator") return "operator";
    if (entry.kind === "mail" || entry.kind === "return") return this.#shared(entry.value.from || "agent");
    return entry.kind === "call" || entry.kind === "assistant" || entry.kind === "turn-end"
      ? (this.#self ?? "root")
      : "codex";
  }

  #shared(name: string): string {
    if (!this.#names.has(name)) this.#names.set(name, name);
    return this.#names.get(name)!;
  }
}

/** A small integer takes no room of its own on the heap. */
const smallIfItFits = (time: number): number => (Math.abs(time) < 2 ** 30 ? time | 0 : time);

function typeOf({ line }: RolloutEntry): string {
  const inner: unknown = line.payload?.["type"];
  return typeof inner === "string" ? `${line.type}/${inner}` : line.type;
}

function agentPath({ line }: RolloutEntry): string {
  const path = line.payload["agent_path"];
  return typeof path === "string" ? path : "agent";
}

function storeGetters(store: LineStore): Record<Field, PropertyDescriptor> {
  const from = (place: "start" | "end"): PropertyDescriptor => ({
    enumerable: true,
    get(this: Action) {
      return snapshot(rolloutEntry(store.get(this[place]!))!.value);
    },
  });
  return { value: from("start"), input: from("start"), output: from("end") };
}
