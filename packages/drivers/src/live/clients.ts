import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { BadInput, checkOptionNames } from "#evidence";
import { type ActorContext, actorGroup, type World } from "#runner";
import { type SeededRandom, seededRandom, drawFrom, type Span } from "./random.js";
import { schedulesOf } from "./fault-schedule.js";

/** With neither `turns` nor `duration`, clients go on until the fault schedule has ended. */
export interface ClientsOptions {
  count: number;
  /** The most turns that each client takes. */
  turns?: number;
  /** Milliseconds after which no client starts another turn. */
  duration?: number;
  /** The wait between a client's turns: by default none. */
  pause?: Span;
}

export interface ClientContext<S, I> extends ActorContext<S, I>, SeededRandom {
  /** The client's number, and its turn's, each from 0. */
  client: number;
  turn: number;
}

/**
 * Many actors that each take turn after turn. `{ client: clients({ count: 3 }, …) }` makes `client-0` to `client-2`.
 * An error that `act` has recorded ends only that turn. For `system` to have its type, write `setup(world: World)`.
 */
export function clients<S, I>(
  options: ClientsOptions,
  takeTurn: (context: ClientContext<S, I>) => unknown,
): (context: ActorContext<S, I>) => void {
  const { count, turns = Infinity, duration = Infinity, pause = 0 } = options ?? {};
  if (!Number.isSafeInteger(count) || count < 1 || typeof takeTurn !== "function")
    throw new BadInput("clients() needs { count } with a whole number of 1 or more, then a function");
  checkOptionNames("clients()", options, ["count", "turns", "duration", "pause"]);
  if (!(turns >= 1 && duration > 0)) throw new BadInput("clients(): turns and duration must be above 0");
  const drawPause = drawFrom(pause, "clients(): pause");
  const followsFaults = turns === Infinity && duration === Infinity;

  async function serve(world: World, name: string, client: number, context: ActorContext<S, I>): Promise<void> {
    // With real time an actor starts at once, before a fault schedule that is listed after it has been declared.
    await Promise.resolve();
    const schedules = schedulesOf(world);
    if (followsFaults && schedules.declared === 0)
      throw new BadInput("clients() would never stop: give it turns or a duration, or add a faultSchedule()");
    const deadline = performance.now() + duration;
    const goesOn = (): boolean =>
      world.driver.phase === "actors" &&
      (followsFaults ? schedules.ended < schedules.declared : performance.now() < deadline);

    for (let turn = 0; turn < turns && goesOn(); turn++) {
      // A stream for each turn: however much an earlier turn drew, this one draws the same in a replay.
      const random = world.random(`${name} ${turn}`);
      const wait = drawPause(random);
      const recorded = new Set<unknown>();
      const act: typeof context.act = (...args) =>
        context.act(...args).catch((error: unknown) => {
          recorded.add(error);
          throw error;
        });
      try {
        await takeTurn({ ...context, ...seededRandom(random), act, client, turn });
      } catch (error) {
        if (!recorded.has(error)) throw error;
      }
      // A turn that never waits must still let the others, and a virtual clock, move.
      await (wait > 0 || world.driver.time === "virtual" ? sleep(wait) : nextTurn());
    }
  }

  return actorGroup<S, I>("clients", (stem, world) =>
    Array.from({ length: count }, (_, client) => {
      const name = `${stem}-${client}`;
      return [name, (context) => serve(world, name, client, context)];
    }),
  );
}
