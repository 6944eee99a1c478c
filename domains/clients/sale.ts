/** The story that every client tells: two buyers look through a catalogue, and then each takes one from the stock. */
import { always, calls, observations, type Scenario, scenario, sometimes, type World } from "inquest";

export const OPENING_STOCK = 5;
/** The race lies behind this many harmless calls. */
export const PAGES = 10;
export const CLAIM = "both sales have left the stock";

export const SCHEMA = "CREATE TABLE stock (id int PRIMARY KEY, n int NOT NULL)";

export interface Shop {
  reset(): Promise<unknown>;
  /** A read of something other than the stock. */
  browse(page: number): Promise<unknown>;
  count(): Promise<number>;
  /** Reads the stock, and writes one less. */
  naive(): Promise<unknown>;
  repaired(): Promise<unknown>;
  close(): unknown;
}

/** `call` names a call that a sale must make, which shows that the client's traffic was seen. */
export function sales(client: string, call: string, open: (world: World) => Promise<Shop>): Scenario[] {
  return (["naive", "repaired"] as const).map((form) => {
    async function buy({ system }: { system: Shop }): Promise<void> {
      for (let page = 1; page <= PAGES; page++) await system.browse(page);
      await system[form]();
    }
    return scenario({
      name: `${client}: ${form}`,
      runs: 50,
      timeout: 30_000,
      expectFail: form === "naive" ? CLAIM : undefined,
      async setup(world) {
        const shop = await world.once(
          client,
          () => open(world),
          (made) => made.close(),
        );
        await shop.reset();
        return shop;
      },
      actors: { ann: buy, bob: buy },
      inspect: async ({ system, observe }) => observe("stock", await system.count()),
      claims: {
        [CLAIM]: always(observations("stock"), ({ value }) => value === OPENING_STOCK - 2),
        "its calls are recorded": sometimes(calls(call), ({ outcome }) => outcome === "ok"),
      },
    });
  });
}
