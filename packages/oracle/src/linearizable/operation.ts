/** What the built-in models make of an action. */
import { type Action, isGap } from "#evidence";
import type { Representatives } from "./values.js";

/** The input of an action that a built-in model judges. The value of a `cas` is `[from, to]`. */
export interface OperationInput {
  f: string;
  key?: unknown;
  value?: unknown;
}

export type Verb =
  | "read"
  | "write"
  | "cas"
  /** A comparison that failed: the state was not `value`. */
  | "differs"
  | "append"
  | "add"
  | "enqueue"
  | "dequeue"
  /** A dequeue whose result nobody saw. */
  | "discard"
  /** Changes nothing and shows nothing, as a read that timed out. */
  | "nothing";

/** An action's meaning. Its values are representatives, so `===` compares them. */
export interface Operation {
  verb: Verb;
  value: unknown;
  /** What a `cas` writes. */
  to: unknown;
}

/** One `f` of a model. */
export interface Word {
  meaning(value: unknown, action: Action, values: Representatives): Operation;
  /** What its value must be, if not just anything. */
  needs?: { what: string; test(value: unknown): boolean };
}

const operation = (verb: Verb, value: unknown, to: unknown = null): Operation => ({ verb, value, to });

const NOTHING = operation("nothing", null);
const DISCARD = operation("discard", null);

const saidNo = ({ outcome, output }: Action, values: Representatives): boolean =>
  outcome === "ok" && (isGap(output) ? values.of(output) : output) === false;

export const isCollection = (value: unknown): value is Iterable<unknown> =>
  Array.isArray(value) || value instanceof Set;

/** A verb that takes the input's value. */
export const taking = (verb: Verb, needs?: Word["needs"], absent: unknown = null): Word => ({
  meaning: (value, _action, values) => operation(verb, values.of(value) ?? absent),
  needs,
});

/** A read, for which nil stands for `absent`. */
export const reading = (absent: unknown): Word => ({
  meaning: (_value, action, values) =>
    action.outcome === "ok" ? operation("read", values.of(action.output) ?? absent) : NOTHING,
});

/** A read of a whole set. Its value is a `Set`, or else something that no set equals. */
export const READ_MEMBERS: Word = {
  meaning(_value, action, values) {
    if (action.outcome !== "ok") return NOTHING;
    const output = action.output ?? [];
    if (!isCollection(output)) return operation("read", values.of(output));
    const members = new Set<unknown>();
    for (const member of output) members.add(values.of(member));
    return operation("read", members);
  },
};

export const CAS: Word = {
  meaning: (pair, action, values) =>
    operation(
      saidNo(action, values) ? "differs" : "cas",
      values.of((pair as unknown[])[0]),
      values.of((pair as unknown[])[1]),
    ),
  needs: { what: "[from, to]", test: (value) => Array.isArray(value) && value.length === 2 },
};

export const ACQUIRE: Word = {
  meaning: (_value, action, values) => operation(saidNo(action, values) ? "differs" : "cas", false, true),
};

/** A release that says no proves nothing: the lock may be free, or another's. */
export const RELEASE: Word = {
  meaning: (_value, action, values) => (saidNo(action, values) ? NOTHING : operation("cas", true, false)),
};

export const DEQUEUE: Word = {
  meaning: (_value, action, values) =>
    action.outcome === "ok" ? operation("dequeue", values.of(action.output)) : DISCARD,
};
