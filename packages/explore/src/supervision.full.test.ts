/** Slow because a stuck worker is given 30 seconds. */
import { once } from "node:events";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { inquest, launch, project } from "../../../testing/project.js";

/** A test that calls `late` if its second branch ends first, which it never does in plain order or in vitest's run. */
const racing = (late) => `import { stat } from "node:fs/promises";
  import { test } from "vitest";
  let made = 0;
  test("races", async () => {
    const slow = async () => { for (let n = 0; n < 3; n++) await stat("."); return "slow"; };
    const both = [stat("."), slow()];
    const isLate = (await Promise.race(both)) === "slow";
    await Promise.all(both);
    if (made++ > 0 && isLate) { ${late} }
  });`;

const explore = (cwd) => inquest(["explore", "--json", "--seed", "1", "--runs", "100"], { cwd });

test("a test that spins or dies under some order is INCONCLUSIVE, and other files are still searched", async () => {
  const cwd = project({
    "dies.test.js": racing('process.kill(process.pid, "SIGKILL");'),
    "sound.test.js": racing(""),
    "spins.test.js": racing("for (;;);"),
  });
  const { code, json } = await explore(cwd);
  expect([code, ...json.results.map(({ name, verdict }) => `${verdict} ${name}`).sort()]).toEqual([
    3,
    "INCONCLUSIVE dies.test.js > races",
    "INCONCLUSIVE spins.test.js > races",
    "PASS sound.test.js > races",
  ]);
});

test("replay --inspect stops in the failing run, and still fails after a pause longer than the test's timeout", async () => {
  const cwd = project({
    "vitest.config.js": "export default { test: { testTimeout: 2000 } };",
    "a.test.js": racing('debugger; throw new Error("late");'),
  });
  const [{ receipt }] = (await explore(cwd)).json.results;
  const replaying = inquest(["replay", receipt, "--inspect", "--inspect-port", "0", "--json"], { cwd });
  let said = "";
  while (!/ws:\S+\s/.test(said)) said += (await once(replaying.child.stderr, "data"))[0];
  const socket = new WebSocket(/ws:\S+/.exec(said)[0]);
  const send = (method) => socket.send(JSON.stringify({ id: 1, method }));
  let pauses = 0;
  socket
    .on("error", () => undefined)
    .on("message", (data) => {
      const { method } = JSON.parse(data);
      if (method === "Debugger.paused") setTimeout(() => send("Debugger.resume"), pauses++ === 0 ? 3000 : 0);
      if (method === "NodeRuntime.waitingForDisconnect") socket.close();
    });
  await once(socket, "open");
  for (const method of ["NodeRuntime.enable", "Debugger.enable", "Runtime.runIfWaitingForDebugger"]) send(method);
  const { json } = await replaying;
  expect(pauses).toBeGreaterThan(0);
  expect(json.results).toMatchObject([{ verdict: "FAIL", claims: [{ message: "test threw: late" }] }]);
});

test("explore() in an ES module of node:test reorders controlled calls that plain order runs at once", async () => {
  const cwd = project({
    "a.test.js": `import assert from "node:assert/strict";
      import { test } from "node:test";
      import { explore } from "inquest";
      test("order", () => explore(async (world) => {
        const log = [];
        const add = world.control("add", async (word) => void log.push(word));
        await Promise.all([add("first"), add("second")]);
        assert.equal(log[0], "first");
      }));`,
  });
  expect(await launch(process.execPath, ["--test", "a.test.js"], { cwd })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/add\("second"\)[^]*Receipt: /),
  });
});
