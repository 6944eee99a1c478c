/** A scheduled run beside the same requests sent plainly, and a reset of a large database beside that of a small one. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { request } from "undici";
import { always, scenario, type World } from "inquest";
import { exchanges } from "inquest/http";
import { type PlainService, type Replica, service, type ServiceOptions } from "inquest/service";
import { onEventLoopEmpty, search, Session } from "#runner";
import { invite } from "../domains/services/better-auth.scenario.js";
import { freePort, postgres } from "../testing/servers.js";
import { median } from "./statistics.js";

const WARM_UP = 100;
const RUNS = 100;

interface Call {
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

interface Subject {
  name: string;
  /** Brings it to the state before the two requests, and returns the request. */
  prepare(replica: Replica): Promise<Call>;
  /** Undoes the requests, for the plain side. Its cost is taken off. */
  undo: string;
}

const SUBJECTS: Subject[] = [
  {
    name: "seats",
    prepare: async () => ({ path: "/tickets" }),
    undo: "delete from tickets; update shows set seats = 1",
  },
  {
    name: "better-auth",
    async prepare(auth) {
      const { invitationId, cookie } = await invite(auth);
      const headers = { origin: auth.url, cookie, "content-type": "application/json" };
      return { path: "/api/auth/organization/accept-invitation", headers, body: JSON.stringify({ invitationId }) };
    },
    undo: "delete from member where role = 'member'; update invitation set status = 'pending'",
  },
];

const folderOf = (name: string): string => fileURLToPath(new URL(`../domains/services/${name}`, import.meta.url));

/** Milliseconds of CPU so far, of this process and all under it: the service and the database too. Linux only. */
function cpu(pid = "self"): number {
  try {
    return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => {
      const read = (file: string): string[] => readFileSync(`/proc/${pid}/task/${thread}/${file}`, "utf8").split(" ");
      return read("children").reduce(
        (all, child) => all + ((child && cpu(child)) || 0),
        sum + Number(read("schedstat")[0]) / 1e6,
      );
    }, 0);
  } catch {
    return 0;
  }
}

/** The median CPU of `work`, less that of measuring it. */
async function cost(work: () => Promise<unknown>, between: () => Promise<unknown>): Promise<number> {
  const costs = [];
  for (let made = 0; made < RUNS; made++) {
    await between();
    const [first, second] = [cpu(), cpu()];
    await work();
    costs.push(cpu() - second - (second - first));
  }
  return median(costs);
}

async function meanCost(work: () => Promise<unknown>): Promise<number> {
  for (let made = 0; made < WARM_UP; made++) await work();
  const before = cpu();
  for (let made = 0; made < RUNS; made++) await work();
  return (cpu() - before) / RUNS;
}

async function plainCost({ name, prepare, undo }: Subject): Promise<number> {
  const [database, port] = [await postgres(), await freePort()];
  const env = { ...process.env, DATABASE_URL: database.url, PORT: `${port}` };
  const server = spawn(process.execPath, ["server.js"], { cwd: folderOf(name), env, stdio: "ignore" });
  const client = new pg.Client(database.url);
  try {
    const url = `http://127.0.0.1:${port}`;
    while (
      !(await request(url).then(
        ({ body }) => body.dump().then(() => true),
        () => false,
      ))
    )
      await sleep(100);
    const { path, ...init } = await prepare({ url, fetch: (to, given) => fetch(url + to, given) } as Replica);
    const send = async (): Promise<unknown> => (await request(url + path, { method: "POST", ...init })).body.dump();
    await client.connect();
    // As in a run, the two meet; which of them wins, and whether both do, is chance.
    const both = await meanCost(() => client.query(undo).then(() => Promise.all([send(), send()])));
    return both - (await meanCost(() => client.query(undo)));
  } finally {
    await client.end();
    server.kill();
    await once(server, "close");
    await database.stop();
  }
}

/** Searches two equal requests, and calls `begun` as each run begins. */
async function searchWith(
  name: string,
  options: Partial<ServiceOptions<Call>>,
  runs: number,
  begun?: () => void,
): Promise<void> {
  const session = new Session({ root: ".", worker: 0, onIdle: onEventLoopEmpty, importFresh: (file) => import(file) });
  const all = {
    command: [process.execPath, "server.js"],
    cwd: folderOf(name),
    stores: { DATABASE_URL: "postgres" },
    ...options,
  };
  const send = ({ system }: { system: Replica & { prepared: Call } }): Promise<unknown> => {
    const { path, ...init } = system.prepared;
    return system.request(path, { method: "POST", ...init });
  };
  const pair = scenario({
    name,
    setup: (world: World) => (begun?.(), service(world, name, all)),
    actors: { first: send, second: send },
    claims: { answered: always(exchanges(), ({ output }) => output.status < 500) },
  });
  const { tally } = await search(session, pair, { seed: 1, strategy: "mix", from: 0, to: runs });
  await session.close();
  if (tally.claims.some(({ passes }) => passes !== runs))
    throw new Error(`not every run passed: ${JSON.stringify(tally.claims)}`);
}

/** All of a run counts: the reset, the steps, the record and the judging. */
async function scheduledCost({ name, prepare }: Subject): Promise<number> {
  const marks: number[] = [];
  let begun = 0;
  await searchWith(name, { prepare }, WARM_UP + RUNS + 1, () => {
    if (begun++ % RUNS === 0) marks.push(cpu());
  });
  return (marks.at(-1)! - marks.at(-2)!) / RUNS;
}

/** The table that the request writes to is the one that holds the rows. */
async function resetCost(tables: number, rows: number): Promise<number> {
  const sql = `create table shows (id int primary key, seats int not null); insert into shows values (1, 1);
    create table tickets (id serial primary key, show_id int not null); insert into tickets (show_id) select 1 from generate_series(1, ${rows});
    ${Array.from({ length: tables - 2 }, (_, at) => `create table other${at} (id serial primary key, name text);`).join("")} vacuum analyze`;
  const load = `const client = new (require("pg").Client)(process.env.DATABASE_URL);
    client.connect().then(async () => { for (const each of process.argv[1].split(";")) await client.query(each); await client.end(); await import("./server.js"); })`;
  let result = 0;
  const prepare = async (seats: PlainService): Promise<Call> => {
    const checkpoint = await seats.checkpoint();
    result = await cost(
      () => seats.restore(checkpoint),
      () => seats.request("/tickets", { method: "POST" }),
    );
    return { path: "/tickets" };
  };
  await searchWith("seats", { command: [process.execPath, "--input-type=commonjs", "-e", load, sql], prepare }, 1);
  return result;
}

const isInstalled = ({ name }: Subject): boolean => name === "seats" || existsSync(`${folderOf(name)}/node_modules`);
for (const { name } of SUBJECTS.filter((each) => !isInstalled(each)))
  console.log(`${name} is LEFT OUT: run npm install in domains/services/${name}`);
// The plain side comes first, since a session patches Node for good.
const plain = new Map<Subject, number>();
for (const subject of SUBJECTS.filter(isInstalled)) plain.set(subject, await plainCost(subject));
for (const [subject, peer] of plain) {
  const ours = await scheduledCost(subject);
  console.log(
    `${subject.name.padEnd(12)} plain ${peer.toFixed(1)} ms, a run ${ours.toFixed(1)} ms: ${(ours / peer).toFixed(1)} times`,
  );
}
for (const [tables, rows] of [
  [2, 10],
  [100, 10],
  [100, 1_000_000],
] as const)
  console.log(`a reset with ${tables} tables and ${rows} rows: ${(await resetCost(tables, rows)).toFixed(1)} ms`);
