import { expect, test } from "vitest";
import { inquest, project } from "../../../../testing/project.js";

const FILES = {
  "count.cjs": "let n = 0; exports.next = () => ++n;",
  "lazy.ts": "export default 'loaded';",
  "thread.cjs": `const { parentPort } = require("node:worker_threads");
    parentPort.on("message", () => setTimeout(() => parentPort.postMessage("answered"), 30));`,
  "app.ts": `import count from "./count.cjs";
    await new Promise((wake) => setTimeout(wake, 60_000));
    export let beats = 0;
    setInterval(() => beats++, 1000);
    export const next = count.next;
    export const lazy = async () => (await import("./lazy.js")).default;`,
  "app.scenario.ts": `import { once } from "node:events";
    import { createServer } from "node:http";
    import { setTimeout as sleep } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    import { always, observations, scenario } from "inquest";

    const gives = (name, expected, work, setup = (world) => world.import("./app.js")) =>
      scenario({
        name, setup, runs: 3, timeout: 60_000,
        actors: { a: async ({ system, observe }) => observe("got", await Promise.race([work(system), sleep(30_000, "late")])) },
        claims: { right: always(observations("got"), ({ value }) => value === expected) },
      });
    const thread = () => new Worker(new URL("./thread.cjs", import.meta.url));
    const ask = async (worker) => (worker.postMessage(0), (await once(worker, "message"))[0]);
    const slowBody = (_request, response) => (response.write("wh"), setTimeout(() => response.end("ole"), 150));
    const serve = async () => { const server = createServer(slowBody); await once(server.listen(0, "127.0.0.1"), "listening"); return server; };

    export const a = gives("CommonJS state is fresh", 1, (app) => app.next());
    export const b = gives("top-level timers are virtual", 5, (app) => sleep(5500).then(() => app.beats));
    export const c = gives("a lazy import", "loaded", (app) => app.lazy());
    export const d = gives("a new thread", "done", async () =>
      (await once(new Worker('require("node:worker_threads").parentPort.postMessage("done")', { eval: true }), "message"))[0]);
    export const e = gives("a kept thread", "answered", ask, (world) => world.once("thread", thread, (it) => it.terminate()));
    export const f = gives("a slow body", "whole", async (server) => (await fetch("http://127.0.0.1:" + server.address().port)).text(),
      (world) => world.once("server", serve, (server) => server.close()));`,
};

test("imported modules are fresh and on virtual time, and no timeout overtakes their real I/O", async () => {
  const { json } = await inquest(["run", "app.scenario.ts", "--json", "--jobs", "1"], { cwd: project(FILES) });
  const failed = json.results.filter(({ verdict }) => verdict !== "PASS");
  expect([json.results.length, failed.map(({ name, claims }) => [name, claims])]).toEqual([6, []]);
});
