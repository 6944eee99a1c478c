/** Carries the request that code serves across its callbacks and promises. */
import { executionAsyncResource } from "node:async_hooks";
import { BACKGROUND } from "./messages.js";

export interface Owner {
  readonly name: string;
  /** The round, from one `begin` to the next, in which it arrived. */
  readonly round: number;
  /** Its response has not been sent. */
  isOpen: boolean;
  /** Milliseconds of timers that it has been waited for since then. */
  lingered: number;
  /** Where it lately was, newest last, while lines are asked for. */
  readonly stacks: { stack?: string }[];
}

const OWNER = Symbol("inquest.owner");
type Carrier = { [OWNER]?: Owner | undefined };

export const newOwner = (name: string, round: number): Owner => ({
  name,
  round,
  isOpen: true,
  lingered: 0,
  stacks: [],
});

export const NOBODY: Owner = { ...newOwner(BACKGROUND, -1), isOpen: false };

export const currentOwner = (): Owner | undefined => (executionAsyncResource() as Carrier)[OWNER];

/** The callbacks of this resource, by default the one that is running, will be the owner's. */
export function assign(owner: Owner | undefined, resource: object = executionAsyncResource()): void {
  (resource as Carrier)[OWNER] = owner;
}
