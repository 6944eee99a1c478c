import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { evidenceDigest } from "#evidence";
import { observations, sometimes } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { isAlive } from "../../../../testing/processes.js";
import { scratch } from "../files/scratch.js";
import { freePort } from "./ports.js";
import { spawn } from "./spawn.js";

const sh = (world, script, options) => spawn(world, "sh", "sh", ["-c", script], options);
/** For signals. A shell that gets one just before it starts to `read` runs no trap until the read has ended. */
const node = (world, script, options) => spawn(world, "node", process.execPath, ["-e", script], options);
const valuesOf = (run, name) => run.events.filter((event) => event.name === name).map(({ value }) => value);
const drive = (setup, actor, more = {}) =>
  explore(
    { setup, actors: { one: actor }, claims: { started: sometimes(observations()) }, ...more },
    { runs: more.runs ?? 1 },
  );

test.each(["virtual", "real"])("with %s time it records input, output bytes and the exit", async (time) => {
  const { run, verdicts } = await drive(
    (world) => sh(world, String.raw`cat; printf '\377\000' >&2; exit 3`),
    async ({ system }) => {
      system.write("a $HOME\nb");
      system.end();
      expect([await system.exited(), system.stdout]).toEqual([{ code: 3, signal: null }, "a $HOME\nb"]);
    },
    { time },
  );
  expect(verdicts.completes).toBe("PASS holds");
  expect(valuesOf(run, "sh.stdin").map(String)).toEqual(["a $HOME\nb"]);
  expect(valuesOf(run, "sh.stdout").map(String)).toEqual(["a $HOME\n", "b"]);
  expect(valuesOf(run, "sh.stderr")).toEqual([Buffer.of(0xff, 0)]);
  expect(valuesOf(run, "sh.exit")).toEqual([{ code: 3, signal: null }]);
});

test("signals, pauses and restarts reach the process, are faults, and leave the digest the same", async () => {
  const run = () =>
    drive(
      async (world) => {
        const child = node(
          world,
          `process.on("SIGHUP", () => console.log("hup")).stdin.on("data", (x) => process.stdout.write("got " + x));
          console.log("up");`,
        );
        await child.ready({ line: "up" });
        return child;
      },
      async ({ system }) => {
        const { pid } = system;
        system.signal("SIGHUP");
        await system.ready({ line: "hup" });
        system.pause();
        system.write("1\n");
        await expect(system.ready({ line: "got", timeout: 50 })).rejects.toThrow("was not ready in 50 ms");
        system.resume();
        expect(await system.ready({ line: /^got/ })).toBe("got 1");
        await system.restart();
        expect([isAlive(pid), system.running, system.stdout]).toEqual([false, true, "up\n"]);
      },
    );
  const [first, second] = [await run(), await run()];
  expect(first.verdicts.completes).toBe("PASS holds");
  const faults = first.run.events.filter(({ kind }) => kind === "fault");
  expect(faults.map(({ name }) => name)).toEqual(["signal", "pause", "resume", "kill", "restart"]);
  expect(valuesOf(first.run, "node.exit")).toEqual([{ code: null, signal: "SIGKILL" }]);
  expect(evidenceDigest(first.run)).toBe(evidenceDigest(second.run));
});

test("a server made in world.once serves every run, and goes with its folder when the search ends", async () => {
  const seen = new Set();
  const server = `require("net").createServer().listen(process.argv[1], "127.0.0.1"); require("fs").writeFileSync("up", "")`;
  const { verdicts } = await drive(
    (world) =>
      world.once("server", async () => {
        const [port, cwd] = [await freePort(world), scratch(world, "data")];
        const child = spawn(world, "server", process.execPath, ["-e", server, String(port)], { cwd });
        await child.ready({ port, file: "up" });
        return { child, cwd };
      }),
    ({ system, observe }) => {
      seen.add(system);
      observe("up", expect(system.child.running && existsSync(system.cwd)).toBe(true));
    },
    { runs: 3 },
  );
  expect(verdicts.completes).toBe("PASS holds");
  expect([...seen].map(({ child, cwd }) => [isAlive(child.pid), existsSync(cwd)])).toEqual([[false, false]]);
});

test.each([
  ["setup", (world) => spawn(world, "db", "etcd", [], { env: { PATH: "" } }), () => undefined],
  ["an actor", (world) => world, ({ system }) => spawn(system, "db", "etcd", [], { env: { PATH: "" } })],
])("a program that %s misses is INCONCLUSIVE, with the line that installs it", async (_title, setup, actor) => {
  const { verdicts, claims } = await drive(setup, actor);
  expect(verdicts.completes).toBe("INCONCLUSIVE setup-error");
  expect(claims[0].message).toContain("etcd is not on the PATH. Install it with: sudo apt-get install etcd-server");
});

test("a server that ends before it is ready is quoted", async () => {
  const { claims } = await drive(
    (world) => sh(world, "echo bad flag >&2; exit 2").ready({ line: "up" }),
    () => undefined,
  );
  expect(claims[0].message).toContain(
    'sh ended with code 2 while waiting for the line "up". Its last output:\nbad flag',
  );
});

test("a secret is kept out of the output, though it spans writes and lines", async () => {
  const { run } = await drive(
    (world) => {
      world.secret("first-half\nsecond-half");
      return sh(world, String.raw`printf first; sleep 0.02; printf -- '-half\nsecond-half\n'`);
    },
    ({ system }) => system.exited(),
  );
  expect(valuesOf(run, "sh.stdout").map(String)).toEqual(["⟦secret 1 line 1⟧\n", "⟦secret 1 line 2⟧\n"]);
});

test("stopSignal lets a process end in good order", async () => {
  const script = `process.on("SIGTERM", () => (console.log("bye"), process.exit())).stdin.resume(); console.log("up");`;
  const { run } = await drive(
    (world) => node(world, script, { stopSignal: "SIGTERM" }).ready({ line: "up" }),
    () => undefined,
  );
  expect(valuesOf(run, "node.stdout").map(String)).toEqual(["up\n", "bye\n"]);
});
