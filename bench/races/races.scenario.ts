/** Every race and its repaired twin, as Inquest scenarios. */
import { always, observations, type Scenario, scenario, type World } from "inquest";
import { races } from "./all.js";
import type { Cast, Race } from "./race.js";

const sleep = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 1000));

export function scenarioOf({ name, build }: Race, repaired: boolean): Scenario {
  const names = Object.keys(build({ control: (_name, target) => target, sleep }, repaired).actors);
  return scenario({
    name: repaired ? `${name}, repaired` : name,
    setup: (world: World): Cast =>
      build(
        {
          control: (label, target, lossy) => world.control(label, target, lossy ? { faults: ["lose-reply"] } : {}),
          sleep,
        },
        repaired,
      ),
    actors: Object.fromEntries(
      names.map((actor) => [actor, ({ system }: { system: Cast }) => system.actors[actor]!()]),
    ),
    inspect: ({ system, observe }) => observe("holds", system.holds()),
    claims: { "the invariant holds": always(observations<boolean>("holds"), ({ value }) => value) },
  });
}

export default races.flatMap((race) => [scenarioOf(race, false), scenarioOf(race, true)]);
