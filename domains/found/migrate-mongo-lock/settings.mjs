import { fileURLToPath } from "node:url";

export const SETTINGS = {
  migrationsDir: fileURLToPath(new URL("migrations", import.meta.url)),
  migrationFileExtension: ".cjs",
  changelogCollectionName: "changelog",
  lockCollectionName: "changelog_lock",
  lockTtl: 600,
};
