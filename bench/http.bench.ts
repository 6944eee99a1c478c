/** Recorded HTTP beside the same undici call unrecorded, against a server in another process. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fetch, request } from "undici";
import { always, scenario } from "inquest";
import { exchanges, type Http, http } from "inquest/http";
import { onEventLoopEmpty, search, Session } from "#runner";
import { median } from "./statistics.js";

const REQUESTS = 2000;
const ROUNDS = 7;
const BODY = JSON.stringify({ text: "x".repeat(1000) });
const INIT = { method: "POST", headers: { "content-type": "application/json" }, body: BODY } as const;
const SERVER = `require("node:http").createServer((request, response) => request.pipe(response))
  .listen(0, "127.0.0.1", function () { console.log(this.address().port); });`;

const server = spawn(process.execPath, ["-e", SERVER], { stdio: ["ignore", "pipe", "inherit"] });
const url = `http://127.0.0.1:${Number(await once(server.stdout, "data"))}`;

const CALLS = {
  fetch: {
    plain: async () => (await fetch(url, INIT)).arrayBuffer(),
    recorded: async (api: Http) => (await api.fetch("/", INIT)).arrayBuffer(),
  },
  request: {
    plain: async () => (await request(url, INIT)).body.arrayBuffer(),
    recorded: (api: Http) => api.request("/", INIT),
  },
};

/** Requests a second, one at a time. */
async function pace(call: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  for (let made = 0; made < REQUESTS; made++) await call();
  return (1000 * REQUESTS) / (performance.now() - started);
}

/** The session is closed after each round, so that its async hook does not slow the unrecorded calls too. */
async function recordedPace(call: (api: Http) => Promise<unknown>): Promise<number> {
  let result = 0;
  const session = new Session({ root: ".", worker: 0, onIdle: onEventLoopEmpty, importFresh: (name) => import(name) });
  const load = scenario({
    name: "load",
    time: "real",
    timeout: 120_000,
    setup: (world) => http(world, "api", url),
    actors: { client: async ({ system }) => (result = await pace(() => call(system))) },
    claims: { whole: always(exchanges(), ({ output }) => output.body.length === BODY.length) },
  });
  const { tally } = await search(session, load, { seed: 1, strategy: "mix", from: 0, to: 1 });
  await session.close();
  if (tally.claims.some(({ passes }) => passes !== 1)) throw new Error("the exchanges were not recorded whole");
  return result;
}

try {
  for (const [name, { plain, recorded }] of Object.entries(CALLS)) {
    const rounds: [number, number][] = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push([await pace(plain), await recordedPace(recorded)]);
    const [peer, ours] = [0, 1].map((side) => median(rounds.map((each) => each[side]!)).toFixed(0));
    const ratio = median(rounds.map(([a, b]) => b / a)).toFixed(2);
    console.log(`${name.padEnd(8)} undici ${peer}/s, recorded ${ours}/s: ${ratio} times (the target is 0.7 or more)`);
  }
} finally {
  server.kill();
}
