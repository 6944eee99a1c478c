import { always, observations, type Scenario, scenario } from "inquest";
import knex, { type Knex } from "knex";
import { postgresUrl } from "../../orders/servers/postgres.js";
import { migrationSource, RESET } from "./migrations.mjs";

const CLAIM = "the migration runs once";

/** A process may be told that the other holds the lock. */
const unlessLocked = (error: Error): unknown => error.name === "MigrationLocked" || Promise.reject(error);

const twice = (name: string, command: "latest" | "rollback", transaction: boolean): Scenario =>
  scenario({
    name,
    runs: 50,
    timeout: 30_000,
    expectFail: CLAIM,
    async setup(world) {
      const connection = await postgresUrl(world);
      const migrations = { migrationSource: migrationSource({ transaction }) };
      const open = (who: string): Knex =>
        world.once(
          `${name}: ${who}`,
          () => knex({ client: "pg", connection, migrations, log: { warn() {} } }),
          (db) => db.destroy(),
        );
      const [east, west] = [open("east"), open("west")];
      await east.raw(RESET);
      // Listing makes Knex's own tables.
      await (command === "rollback" ? east.migrate.latest() : east.migrate.list());
      return { east, west };
    },
    actors: {
      east: ({ system }) => system.east.migrate[command]().catch(unlessLocked),
      west: ({ system }) => system.west.migrate[command]().catch(unlessLocked),
    },
    inspect: async ({ system, observe }) => observe("ups less downs", (await system.east("counter").first()).n),
    claims: {
      [CLAIM]: always(observations("ups less downs"), ({ value }) => value === (command === "latest" ? 1 : 0)),
    },
  });

export default [
  twice("Knex: two rollbacks", "rollback", true),
  twice("Knex: two migrations with no transaction", "latest", false),
];
