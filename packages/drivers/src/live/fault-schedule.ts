import { setTimeout as sleep } from "node:timers/promises";
import { BadInput, checkOptionNames, isBadInput, messageOf } from "#evidence";
import { type ActorContext, actorGroup, type World } from "#runner";
import { type SeededRandom, seededRandom, drawFrom, type Span } from "./random.js";

type Undo = (() => unknown) | void;

/** Starts a fault, and returns what ends it. */
export type Disruption<S, I> = (context: ActorContext<S, I> & SeededRandom) => Undo | PromiseLike<Undo>;

export interface FaultScheduleOptions {
  /** How many faults strike: by default, each kind once. */
  rounds?: number;
  /** The calm before each fault, and after the last: by default 200 to 600 ms. */
  calm?: Span;
  /** How long each fault lasts: by default 500 to 1,500 ms. */
  lasting?: Span;
}

const schedules = new WeakMap<World, { declared: number; ended: number }>();

/** How many fault schedules a run has, and how many of them have ended. */
export function schedulesOf(world: World): { declared: number; ended: number } {
  if (!schedules.has(world)) schedules.set(world, { declared: 0, ended: 0 });
  return schedules.get(world)!;
}

/**
 * An actor that starts and ends one fault after another. Their order and lengths come from the seed, and every kind
 * strikes once before any strikes again.
 */
export function faultSchedule<S, I>(
  disruptions: Record<string, Disruption<S, I>>,
  options: FaultScheduleOptions = {},
): (context: ActorContext<S, I>) => void {
  const kinds = Object.keys(disruptions ?? {});
  if (kinds.length === 0 || kinds.some((kind) => typeof disruptions[kind] !== "function"))
    throw new BadInput("faultSchedule() needs { name: ({ system }) => { …; return undo } }");
  checkOptionNames("faultSchedule()", options, ["rounds", "calm", "lasting"]);
  const { rounds = kinds.length, calm = [200, 600], lasting = [500, 1500] } = options;
  if (!Number.isSafeInteger(rounds) || rounds < 1)
    throw new BadInput("faultSchedule(): rounds must be a whole number of 1 or more");
  const drawCalm = drawFrom(calm, "faultSchedule(): calm");
  const drawLasting = drawFrom(lasting, "faultSchedule(): lasting");

  async function disrupt(world: World, name: string, context: ActorContext<S, I>): Promise<void> {
    const { driver } = world;
    const random = world.random(name);
    const unused: string[] = [];
    const wait = async (milliseconds: number): Promise<boolean> => {
      await sleep(milliseconds);
      return driver.phase === "actors";
    };

    for (let round = 0; (await wait(drawCalm(random))) && round < rounds; round++) {
      if (unused.length === 0) unused.push(...kinds);
      const [kind] = unused.splice(Math.floor(random() * unused.length), 1) as [string];
      try {
        const before = driver.faultsStruck;
        const undo = await disruptions[kind]!({ ...context, ...seededRandom(world.random(`${name} ${round}`)) });
        // A driver records its own faults. One that is made by hand would leave no trace.
        if (driver.faultsStruck === before) driver.fault(kind, "the system");
        if ((await wait(drawLasting(random))) && typeof undo === "function") await undo();
      } catch (error) {
        if (isBadInput(error)) throw error;
        driver.giveUp(`the fault "${kind}" could not be started or ended: ${messageOf(error)}`);
      }
    }
  }

  return actorGroup<S, I>("faultSchedule", (name, world) => {
    const count = schedulesOf(world);
    count.declared++;
    return [[name, (context) => disrupt(world, name, context).finally(() => count.ended++)]];
  });
}
