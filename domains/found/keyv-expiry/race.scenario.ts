import KeyvPostgres from "@keyv/postgres";
import { always, observations, scenario } from "inquest";
import Keyv from "keyv";
import { postgresUrl } from "../../orders/servers/postgres.js";

const CLAIM = "a value with no TTL stays";

export default scenario({
  name: "Keyv: a get of an expiring key beside a set",
  runs: 100,
  timeout: 30_000,
  expectFail: CLAIM,
  faults: { postgres: ["delay"] },
  async setup(world) {
    const uri = await postgresUrl(world);
    const keyv = world.once(
      "keyv",
      () => new Keyv(new KeyvPostgres({ uri })),
      (made) => made.disconnect(),
    );
    await keyv.set("page", "old", 10);
    return keyv;
  },
  actors: { reader: ({ system }) => system.get("page"), writer: ({ system }) => system.set("page", "new") },
  inspect: async ({ system, observe }) => observe("stored", await system.get("page")),
  claims: { [CLAIM]: always(observations("stored"), ({ value }) => value === "new") },
});
