import { types } from "node:util";
import { bytesOf, type Event, holdsSecret, isGap, snapshot, VALUE_FIELDS } from "#evidence";

/** Called when a test reads what is not evidence. It must throw. */
export type Trap = (reason: "gap" | "redacted" | "unknown-outcome", what: string, id: number) => never;

type Flaw = readonly [reason: Parameters<Trap>[0], what: string];

const REDACTED: Flaw = ["redacted", "a redacted secret (if it is none, pass its field's name to world.reveal)"];
const UNKNOWN_OUTPUT: Flaw = ["unknown-outcome", "the output of an action whose outcome is unknown"];
/** Fields outside the values in which a secret may have been replaced. */
const WORDS = ["name", "actor", "target", "message"];
const FIELDS = [...VALUE_FIELDS, ...WORDS, "ambient"];

let gapsCopied = 0;
const COPYING = { maxBytes: Infinity, inexact: (): void => void gapsCopied++ };
const copyOf = (value: unknown): unknown => (typeof value === "object" ? snapshot(value, COPYING) : value);

/**
 * A copy of an event for a user's test. A test that sorts a value in place cannot change the evidence, and each
 * gap, secret and unknown output is a getter that springs the trap.
 */
export function guard<E extends Event>(event: E, hasSecrets: boolean, trap: Trap): E {
  const gapsBefore = gapsCopied;
  const copy = copyEvent(event) as E & Record<string, unknown>;
  const isUnknown = copy["outcome"] === "unknown";
  if (!hasSecrets && !isUnknown && gapsCopied === gapsBefore) return copy;

  const mining = new Mining(event.id, hasSecrets, trap);
  mining.mine(copy, FIELDS);
  if (isUnknown) mining.lay(copy, "output", UNKNOWN_OUTPUT);
  return copy;
}

/** Each field is named: this runs for each test of each event, and a loop over the names takes twice as long. */
function copyEvent(event: Event): Event {
  const copy = { ...event };
  if (copy.ambient) copy.ambient = copyOf(copy.ambient) as Event["ambient"];
  if (copy.kind === "action" || copy.kind === "call") {
    copy.input = copyOf(copy.input);
    copy.output = copyOf(copy.output);
    copy.error = copyOf(copy.error);
  } else if (copy.kind === "incident") {
    if (copy.error) copy.error = copyOf(copy.error);
    if (copy.concerns) copy.concerns = [...copy.concerns];
  } else if (copy.value) copy.value = copyOf(copy.value);
  return copy;
}

class Mining {
  readonly #flaws = new Map<object, Flaw | undefined>();
  /** Objects whose fields are yet to be mined. They wait, so that a cycle never meets a map that is half judged. */
  readonly #pending: [holder: object, keys: string[]][] = [];

  constructor(
    private readonly id: number,
    private readonly hasSecrets: boolean,
    private readonly trap: Trap,
  ) {}

  lay(holder: object, key: string, [reason, what]: Flaw): void {
    Object.defineProperty(holder, key, { get: () => this.trap(reason, what, this.id) });
  }

  /** Lays a trap at each flaw in these fields, and inside them. */
  mine(root: object, fields: string[]): void {
    this.#pending.push([root, fields]);
    for (const [holder, keys] of this.#pending) {
      for (const key of keys) {
        const flaw = this.#flawOf((holder as Record<string, unknown>)[key]);
        if (flaw) this.lay(holder, key, flaw);
      }
    }
  }

  /** The flaw of a value that cannot be read at all. */
  #flawOf(value: unknown): Flaw | undefined {
    if (typeof value === "string") return this.hasSecrets && holdsSecret(value) ? REDACTED : undefined;
    if (typeof value !== "object" || value === null) return undefined;
    if (isGap(value)) return ["gap", `a gap (${value.reason})`];
    if (!this.#flaws.has(value)) {
      this.#flaws.set(value, undefined);
      this.#flaws.set(value, this.#flawOfObject(value));
    }
    return this.#flaws.get(value);
  }

  #flawOfObject(value: object): Flaw | undefined {
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
      return this.hasSecrets && holdsSecret(bytesOf(value)) ? REDACTED : undefined;
    }
    if (types.isStringObject(value) || types.isRegExp(value)) return this.#flawOf(String(value));
    // An entry of a map or a set cannot be a getter, so one flaw spoils the whole.
    if (types.isMap(value)) return this.#firstFlaw([...value].flat());
    if (types.isSet(value)) return this.#firstFlaw([...value]);
    const keys = Object.getOwnPropertyNames(value);
    this.#pending.push([value, keys]);
    return this.hasSecrets ? this.#firstFlaw(keys) : undefined;
  }

  #firstFlaw(values: unknown[]): Flaw | undefined {
    return values.map((value) => this.#flawOf(value)).find(Boolean);
  }
}
