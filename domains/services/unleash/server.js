import { start } from "unleash-server";

await start({
  databaseUrl: process.env.DATABASE_URL,
  db: { ssl: false },
  server: { host: "127.0.0.1", port: Number(process.env.PORT) },
  versionCheck: { enable: false },
  telemetry: false,
  logLevel: "warn",
});
