import { types } from "node:util";
import { bytesOf, type Event, holdsSecret, isGap, snapshot, VALUE_FIELDS } from "#evidence";

/** Called when a test reads what is not evidence. It must throw. */
export type Trap = (reason: "gap" | "redacted" | "unknown-outcome", what: string, id: number) => never;

type Flaw = readonly [reason: Parameters<Trap>[0], what: string];

const REDACTED: Flaw = ["redacted", "a redacted secret"];
const UNBOUNDED = { maxBytes: Infinity };

/**
 * A copy of an event for a user's test. A test that sorts a value in place cannot change the evidence, and each
 * gap, secret and unknown output is a getter that springs the trap.
 */
export function guard<E extends Event>(event: E, hasSecrets: boolean, trap: Trap): E {
  const copy = { ...event } as Record<string, unknown>;
  let mining: Mining | undefined;
  for (const field of VALUE_FIELDS) {
    const value = copy[field];
    if (typeof value === "object" && value !== null) copy[field] = snapshot(value, UNBOUNDED);
    else if (!hasSecrets || typeof value !== "string") continue;
    (mining ??= new Mining(event.id, hasSecrets, trap)).field(copy, field);
  }
  if (copy["outcome"] === "unknown") {
    const flaw: Flaw = ["unknown-outcome", "the output of an action whose outcome is unknown"];
    (mining ?? new Mining(event.id, hasSecrets, trap)).lay(copy, "output", flaw);
  }
  return copy as E;
}

class Mining {
  readonly #visited = new Map<object, Flaw | undefined>();

  constructor(
    private readonly id: number,
    private readonly hasSecrets: boolean,
    private readonly trap: Trap,
  ) {}

  lay(holder: object, key: string, [reason, what]: Flaw): void {
    Object.defineProperty(holder, key, { get: () => this.trap(reason, what, this.id) });
  }

  field(holder: object, key: string): void {
    const flaw = this.#flawOf((holder as Record<string, unknown>)[key]);
    if (flaw) this.lay(holder, key, flaw);
  }

  /** Mines the inside of a value, and returns its flaw if it cannot be read at all. */
  #flawOf(value: unknown): Flaw | undefined {
    if (typeof value === "string") return this.hasSecrets && holdsSecret(value) ? REDACTED : undefined;
    if (typeof value !== "object" || value === null) return undefined;
    if (isGap(value)) return ["gap", `a gap (${value.reason})`];
    if (!this.#visited.has(value)) {
      this.#visited.set(value, undefined);
      this.#visited.set(value, this.#flawOfObject(value));
    }
    return this.#visited.get(value);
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
    for (const key of keys) this.field(value, key);
    return this.hasSecrets ? this.#firstFlaw(keys) : undefined;
  }

  #firstFlaw(values: unknown[]): Flaw | undefined {
    return values.map((value) => this.#flawOf(value)).find(Boolean);
  }
}
