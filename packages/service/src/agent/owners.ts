/** Whose work the running code is. An owner is the context that follows code across its callbacks and promises. */
import { currentContext, isOutside } from "#runner/node";

/** A request, or one firing of a scheduled job. */
export interface Owner {
  readonly name: string;
  /** The round, from one `begin` to the next, in which it began. */
  readonly round: number;
  /** Its response has not been sent. */
  isOpen: boolean;
  /** Milliseconds of timers that it has been waited for since then. */
  lingered: number;
}

export const newOwner = (name: string, round: number): Owner => ({ name, round, isOpen: true, lingered: 0 });

export function currentOwner(): Owner | undefined {
  const context = currentContext();
  return isOutside(context) ? undefined : (context as Owner | undefined);
}
