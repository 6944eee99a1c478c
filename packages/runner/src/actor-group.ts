import { BadInput } from "#evidence";
import type { ActorContext } from "./scenario.js";
import type { World } from "./world/types.js";

type Actor<S = unknown, I = unknown> = (context: ActorContext<S, I>) => unknown;
type Members<S = unknown, I = unknown> = (name: string, world: World) => [name: string, actor: Actor<S, I>][];

const groups = new WeakMap<object, Members>();

/**
 * An entry of `actors` that becomes any number of actors when a run starts. It has an actor's type, since TypeScript
 * lets the type of `system` flow into a call only if that call returns a function.
 */
export function actorGroup<S, I>(maker: string, members: Members<S, I>): (context: ActorContext<S, I>) => void {
  const entry = (): never => {
    throw new BadInput(`${maker}() needs a name among the actors: actors: { name: ${maker}(…) }`);
  };
  groups.set(entry, members as Members);
  return entry;
}

/** The actors that an entry of `actors` stands for. */
export const membersOf = (entry: [name: string, actor: Actor], world: World): ReturnType<Members> =>
  groups.get(entry[1])?.(entry[0], world) ?? [entry];
