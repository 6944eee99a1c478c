/** What a user leans on while writing code: path aliases, watching and a debugger. */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { edit, examples, inquest, project } from "../../../testing/project.js";

/** Returns a function that waits until a stream's text so far matches. */
function following(stream) {
  let text = "";
  stream.on("data", (more) => (text += more));
  return (pattern) =>
    vi.waitFor(() => pattern.exec(text) ?? Promise.reject(new Error(`no ${pattern} in ${text}`)), 120_000);
}

test("tsconfig paths work, in a project of either module type, and their targets are in the source digest", async () => {
  const files = examples();
  for (const manifest of ["{}", '{ "type": "module" }']) {
    const cwd = project({
      "package.json": manifest,
      "tsconfig.json": '{ // ours\n "compilerOptions": { "paths": { "@app/*": ["./src/*"] } } }',
      "src/bank.ts": files["bank.ts"],
      "test/a.scenario.ts": files["overdraft.scenario.ts"].replace("./bank.js", "@app/bank"),
    });
    const [{ input, receipt }] = (await inquest(["run", "--json", "--name", "bank"], { cwd })).json.results;
    edit(cwd, "src/bank.ts", "Code under", "The code under");
    expect([input, (await inquest(["judge", receipt, "--json"], { cwd })).json.results[0].sourceChanged]).toEqual([
      51,
      true,
    ]);
  }
});

test("--watch runs again on each change, and outlives a syntax error", async () => {
  const cwd = project(examples());
  const watching = inquest(["run", "overdraft.scenario.ts", "--name", "bank", "--watch"], { cwd });
  onTestFinished(() => void watching.child.kill());
  const [printed, said] = [following(watching.child.stdout), following(watching.child.stderr)];
  await printed(/^FAIL bank/);
  edit(cwd, "bank.ts", "export class Store", "export class class Store");
  await said(/syntax error/);
  edit(cwd, "overdraft.scenario.ts", '"bank", Bank', '"bank", SerialBank');
  edit(cwd, "bank.ts", "class class", "class");
  expect(await printed(/\nPASS bank/)).toHaveLength(1);
});

test("replay --inspect stops at a breakpoint in the user's code, and the run does not time out there", async () => {
  const cwd = project(examples());
  edit(cwd, "retry.scenario.ts", "} catch {", "} catch { debugger;");
  const [found] = (await inquest(["run", "retry.scenario.ts", "--json"], { cwd })).json.results;
  edit(cwd, "retry.scenario.ts", '  name: "checkout retries",', '  name: "checkout retries", timeout: 1000,');
  const replaying = inquest(["replay", found.receipt, "--json", "--inspect", "--inspect-port", "0"], { cwd });
  onTestFinished(() => void replaying.child.kill());
  const socket = new WebSocket((await following(replaying.child.stderr)(/ws:\S+(?=\n)/))[0]);
  await once(socket, "open");
  const send = (method) => socket.send(JSON.stringify({ id: 1, method }));
  const stops = [];
  socket.on("message", async (data) => {
    const { method, params } = JSON.parse(data);
    if (method !== "Debugger.paused") return;
    if (stops.push(params.callFrames[0].functionName) === 1) await sleep(2500);
    send("Debugger.resume");
  });
  send("Debugger.enable");
  send("Runtime.runIfWaitingForDebugger");
  expect((await replaying).json.results[0]).toMatchObject({ verdict: "FAIL", digest: found.digest });
  expect(stops[0]).toBe("chargeWithRetry");
});
