import type { Outcome } from "#evidence";

/** One call of a client's method. */
export interface Request {
  self: object;
  key: string;
  args: readonly unknown[];
}

/** What a control knows of a client library. It is known by its shape, and is never imported. */
export interface Library {
  recognises(object: object): boolean;
  /** Whether a call is asynchronous, though its method is not declared `async`. */
  schedules(request: Request): boolean;
  /** Whether a value that the library hands out can make calls of its own. */
  isHandle(value: object): boolean;
  /** The connection that a call goes over, if it is always the same. One actor's calls on it keep their order. */
  connection?(self: object): object | undefined;
  /** Whether its replies are steps at the wire. To reorder them once more would make orders that cannot happen. */
  isOnSocket?(self: object): boolean;
  /** What to record in place of the arguments. */
  input?(request: Request): readonly unknown[];
  /** What to record in place of the result. */
  output?(result: unknown): unknown;
  /** What an error means that no server sent. */
  classify?(error: unknown, request: Request): Outcome | undefined;
  /** The faults that make sense for a call, if not all do. */
  faults?(request: Request): readonly string[] | undefined;
  /** Hears that an injected fault has failed a call. */
  struck?(self: object): void;
  /** For a result that must be given back: a function that does so, as the death of its holder would. */
  lease?(result: unknown): (() => void) | undefined;
}

/** A field of a value that may be anything. */
export const fieldOf = (value: unknown, key: PropertyKey): unknown =>
  (value as Record<PropertyKey, unknown> | null | undefined)?.[key];

export const hasMethod = (value: unknown, key: PropertyKey): boolean => typeof fieldOf(value, key) === "function";
