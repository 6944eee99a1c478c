import { always, calls, claim, observations, scenario, type Scenario, sometimes } from "inquest";
import { keyPerAttempt, oneKey, type Pay } from "./payments.js";

const ONCE = "the card is charged once";
const attempts = calls("gateway.charge");

const payment = (name: string, pay: Pay, expectFail?: string): Scenario =>
  scenario({
    name,
    maxFaults: 3,
    setup(world) {
      const keys = new Set<string>();
      const gateway = { charge: async (key: string) => void keys.add(key) };
      return { keys, gateway: world.control("gateway", gateway, { faults: ["reject", "lose-reply"] }) };
    },
    actors: { buyer: ({ system }) => pay(system.gateway) },
    inspect: ({ system, observe }) => observe("charges", system.keys.size),
    claims: {
      [ONCE]: always(observations<number>("charges"), ({ value }) => value === 1),
      "the waits are 1, 2 and 4 seconds": claim(attempts, (all) =>
        all.every(({ time }, at) => time === 1000 * (2 ** at - 1)),
      ),
      "a charge is tried again": sometimes(attempts, ({ time }) => time > 0),
    },
    expectFail,
  });

export const correct = payment("p-retry backs off", oneKey);
export const misuse = payment("p-retry with a key for each attempt", keyPerAttempt, ONCE);
