/** The CPU of a run through a real client, beside the same queries unscheduled. Each side has a process of its own. */
import { execFileSync } from "node:child_process";
import { Redis } from "ioredis";
import { Pool, type PoolConfig } from "pg";
import { postgres, redis } from "../testing/servers.js";
import { median } from "./statistics.js";

const [WARM_UP, RUNS, ROUNDS] = [300, 300, 3];
const PAGES = 10;

interface Shop {
  reset(): Promise<unknown>;
  buy(): Promise<void>;
  count(): Promise<number>;
}

async function overPg(options: PoolConfig): Promise<Shop> {
  const pool = new Pool(options);
  await pool.query("CREATE TABLE IF NOT EXISTS stock AS SELECT 0 AS id, 5 AS n");
  return {
    reset: () => pool.query("UPDATE stock SET n = 5"),
    async buy() {
      for (let page = 1; page <= PAGES; page++) await pool.query("SELECT n FROM stock WHERE id = $1", [page]);
      await pool.query("UPDATE stock SET n = n - 1");
    },
    count: async () => (await pool.query("SELECT n FROM stock")).rows[0].n,
  };
}

const SHOPS = {
  pg: (connectionString: string) => overPg({ connectionString }),
  "pg, with no idle timeout": (connectionString: string) => overPg({ connectionString, idleTimeoutMillis: 0 }),
  async ioredis(url: string): Promise<Shop> {
    const client = new Redis(url);
    await client.ping();
    return {
      reset: () => client.set("stock", 5),
      async buy() {
        for (let page = 1; page <= PAGES; page++) await client.get(`page:${page}`);
        await client.decr("stock");
      },
      count: async () => Number(await client.get("stock")),
    };
  },
};

type Open = () => Promise<Shop>;
/** Each side gives a function that makes the runs of a range, and checks every one. */
const SIDES = {
  async plain(open: Open) {
    const shop = await open();
    return async (from: number, to: number): Promise<void> => {
      for (let run = from; run < to; run++) {
        await shop.reset();
        await Promise.all([shop.buy(), shop.buy()]);
        if ((await shop.count()) !== 3) throw new Error("a sale was lost");
      }
    };
  },
  async scheduled(open: Open) {
    const { always, observations, scenario } = await import("inquest");
    const { onEventLoopEmpty, search, Session } = await import("#runner");
    const session = new Session({ root: ".", worker: 0, onIdle: onEventLoopEmpty, importFresh: (url) => import(url) });
    const shop = await open();
    const sales = scenario({
      name: "sales",
      setup: () => shop.reset(),
      actors: { ann: () => shop.buy(), bob: () => shop.buy() },
      inspect: async ({ observe }) => observe("stock", await shop.count()),
      claims: { kept: always(observations("stock"), ({ value }) => value === 3) },
    });
    return async (from: number, to: number): Promise<void> => {
      const { tally } = await search(session, sales, { seed: 1, strategy: "mix", from, to });
      if (tally.claims.some(({ passes }) => passes !== to - from)) throw new Error("a run did not pass");
    };
  },
};

const [side, client, url] = process.argv.slice(2) as [keyof typeof SIDES | undefined, keyof typeof SHOPS, string];
if (side) {
  const makeRuns = await SIDES[side](() => SHOPS[client](url));
  await makeRuns(0, WARM_UP);
  const before = process.cpuUsage();
  await makeRuns(WARM_UP, WARM_UP + RUNS);
  const { user, system } = process.cpuUsage(before);
  console.log((user + system) / 1000 / RUNS);
  process.exit();
}

console.log("| client | unscheduled, ms | scheduled, ms | ratio |\n|---|---|---|---|");
for (const [name, start] of [
  ["pg", postgres],
  ["pg, with no idle timeout", postgres],
  ["ioredis", redis],
] as const) {
  const server = await start();
  try {
    const cpuOf = (each: string): number =>
      Number(execFileSync(process.execPath, [...process.execArgv, import.meta.filename, each, name, server.url]));
    const rounds = Array.from({ length: ROUNDS }, () => [cpuOf("plain"), cpuOf("scheduled")] as const);
    const figures = [rounds.map(([a]) => a), rounds.map(([, b]) => b), rounds.map(([a, b]) => b / a)].map(median);
    console.log(`| ${[name, ...figures.map((each) => each.toFixed(2))].join(" | ")} |`);
  } finally {
    await server.stop();
  }
}
