/** One migration, which counts how often it has been applied. */
export const migrationSource = ({ transaction }) => ({
  getMigrations: async () => ["add-one"],
  getMigrationName: (name) => name,
  getMigration: async () => ({
    config: { transaction },
    up: (db) => db("counter").increment("n"),
    down: (db) => db("counter").decrement("n"),
  }),
});

export const RESET = `
  DROP TABLE IF EXISTS counter, knex_migrations, knex_migrations_lock;
  CREATE TABLE counter AS SELECT 0 AS n`;
