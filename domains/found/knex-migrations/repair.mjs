const file = "knex/lib/migrations/migrate/Migrator.js";

export default [
  {
    file,
    find: "let batchNo =",
    replace: `const { tableName, schemaName, migrationSource } = this.config;
      const applied = await migrationListResolver.listCompleted(tableName, schemaName, trx || this.knex);
      const isApplied = (each) => applied.some(({ name }) => name === migrationSource.getMigrationName(each));
      migrations = migrations.filter((each) => isApplied(each) === (direction === 'down'));

      let batchNo =`,
  },
];
