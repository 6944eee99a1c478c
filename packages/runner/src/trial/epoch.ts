/** The instant at which a run's clocks start. */
import type { Epoch, Origin } from "#evidence";
import { real } from "../node/real.js";
import type { Scenario } from "../scenario.js";

/** Some code takes a `performance.now()` of 0 to mean "never". */
const FIXED_UPTIME = 1000;

const fixedAt = (date: number): Epoch => ({ date, uptime: FIXED_UPTIME, hrtime: FIXED_UPTIME });

/** A stored run that names no instant began at this one. */
const UNNAMED = fixedAt(Date.UTC(2030, 0, 1));

/** Where a stored run came from, with the instant at which it began. */
export const datedOrigin = (origin: Origin): Origin => (origin.epoch ? origin : { ...origin, epoch: UNNAMED });

/** The clocks as they are. Rounding up keeps them ahead of whatever a module has read. */
const present = (): Epoch => ({
  date: real.date(),
  uptime: Math.ceil(real.now()),
  hrtime: Number(real.hrtime() / 1_000_000n) + 1,
});

const epochs = new WeakMap<Scenario, Epoch>();

/** A scenario's `now`; else that of the run that is being made again; else the present of the scenario's first run. */
export function epochOf(scenario: Scenario, origin: Origin): Epoch {
  if (scenario.now === undefined && origin.epoch) return origin.epoch;
  if (!epochs.has(scenario))
    epochs.set(scenario, scenario.now === undefined ? present() : fixedAt(new Date(scenario.now).getTime()));
  return epochs.get(scenario)!;
}
