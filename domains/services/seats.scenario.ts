/** A mutex in memory guards one process. Only the database can guard two. */
import { always, observations, scenario, type World } from "inquest";
import { type Service, service } from "inquest/service";
import { rowsOf } from "./rows.js";

const ONE_TICKET = "the last seat is sold once";

const buyAt =
  (replica: number) =>
  ({ system }: { system: Service }) =>
    system.replicas.at(replica)!.fetch("/tickets", { method: "POST" });

const seats = (guard: string, replicas: number, expectFail?: string) =>
  scenario({
    name: `${guard}, ${replicas === 1 ? "one replica" : "two replicas"}`,
    runs: 50,
    setup: (world: World) =>
      service(world, "seats", {
        command: ["node", "server.js"],
        cwd: new URL("seats", import.meta.url),
        stores: { DATABASE_URL: "postgres" },
        env: { GUARD: guard },
        replicas,
      }),
    actors: { ada: buyAt(0), bob: buyAt(-1) },
    inspect: async ({ system, observe }) => observe("tickets", (await rowsOf(system, "tickets")).length),
    claims: { [ONE_TICKET]: always(observations("tickets"), ({ value }) => value === 1) },
    expectFail,
  });

export default [seats("mutex", 1), seats("mutex", 2, ONE_TICKET), seats("row-lock", 1), seats("row-lock", 2)];
