import { always, observations, scenario, type World } from "inquest";
import { scratch } from "inquest/files";
import { freePort, spawn } from "inquest/process";
import { config, up } from "migrate-mongo";
import { MongoClient } from "mongodb";
import { SETTINGS } from "./settings.mjs";

const CLAIM = "the migration runs once";

async function connect(world: World): Promise<MongoClient[]> {
  const port = String(await freePort(world));
  const args = ["--dbpath", scratch(world, "data"), "--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket"];
  const server = spawn(world, "mongodb", "mongod", args, { recordOutput: false });
  await server.ready({ line: "Waiting for connections", timeout: 60_000 });
  const clients = await Promise.all([0, 1].map(() => MongoClient.connect(`mongodb://127.0.0.1:${port}/shop`)));
  for (const client of clients) world.defer(() => client.close());
  return clients;
}

/** A process may be told that the other holds the lock. */
const migrate = (client: MongoClient): Promise<unknown> =>
  up(client.db(), client).catch((error: Error) => /a lock/.test(error.message) || Promise.reject(error));

export default scenario({
  name: "migrate-mongo: two processes migrate",
  runs: 50,
  timeout: 30_000,
  expectFail: CLAIM,
  async setup(world) {
    const [east, west] = (await world.once("mongodb", () => connect(world))) as [MongoClient, MongoClient];
    for (const name of ["counter", "changelog", "changelog_lock"]) await east.db().collection(name).deleteMany();
    const counter = east.db().collection("counter");
    await counter.insertOne({ n: 0 });
    config.set(SETTINGS);
    return { east, west, counter };
  },
  actors: { east: ({ system }) => migrate(system.east), west: ({ system }) => migrate(system.west) },
  inspect: async ({ system, observe }) => observe("times run", (await system.counter.findOne())?.["n"]),
  claims: { [CLAIM]: always(observations("times run"), ({ value }) => value === 1) },
});
