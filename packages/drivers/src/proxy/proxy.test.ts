import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setImmediate as nextTurn, setTimeout as pause } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { events, sometimes } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { freePort } from "../process/ports.js";
import { proxy } from "./proxy.js";

/**
 * Long enough for what was sent to reach the proxy, and to cross if it wrongly can. After a stall, one timer would fire
 * before any socket had been read, so the event loop is made to turn too.
 */
async function quiet() {
  for (let turn = 0; turn < 10; turn++) await pause(4).then(nextTurn);
}

async function until(holds) {
  while (!holds()) await pause(2);
}

function dial(port) {
  const socket = connect(port, "127.0.0.1");
  const client = { socket, got: "", error: undefined };
  socket
    .on("data", (bytes) => (client.got += bytes.toString("latin1")))
    .on("error", ({ code }) => (client.error = code));
  onTestFinished(() => void socket.destroy());
  return client;
}

/** Runs an actor with a proxy in front of an echo server. Returns the faults that were recorded. */
async function through(actor, { options, completes = "PASS holds" } = {}) {
  const heard = { text: "" };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("data", (bytes) => (heard.text += bytes.toString("latin1")));
    socket.on("error", () => undefined).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { run, verdicts, claims } = await explore(
    {
      time: "real",
      setup: (world) => proxy(world, "link", server.address().port, options),
      actors: { one: ({ system }) => actor(system, heard) },
      claims: { any: sometimes(events()) },
    },
    { runs: 1 },
  );
  expect(verdicts.completes, claims.at(-1).message).toBe(completes);
  return run.events.map(({ name, target }) => `${name} ${target}`);
}

async function greeted(link, name = "a") {
  const client = dial(link.port);
  client.socket.write(name);
  await until(() => client.got === name);
  return client;
}

test("megabytes cross unchanged and in order while the delay changes, and the reply outlives a half close", async () => {
  const bytes = randomBytes(3 * 2 ** 20);
  await through(async (link) => {
    const client = dial(link.port);
    link.delay(20);
    client.socket.end(bytes);
    await until(() => client.got.length > 0);
    link.heal();
    await once(client.socket, "end");
    expect(client.got === bytes.toString("latin1")).toBe(true);
  });
});

test("a delay holds each direction", async () => {
  const faults = await through(async (link) => {
    link.delay(30);
    const start = performance.now();
    await greeted(link);
    expect(performance.now() - start).toBeGreaterThanOrEqual(60);
  });
  expect(faults).toEqual(["delay link"]);
});

test("a partition holds old and new connections, and loses nothing", async () => {
  const faults = await through(async (link, heard) => {
    const old = await greeted(link);
    link.partition();
    const late = dial(link.port);
    old.socket.write("b");
    late.socket.write("c");
    await quiet();
    expect([heard.text, old.error, late.error]).toEqual(["a", undefined, undefined]);
    link.heal();
    await until(() => old.got === "ab" && late.got === "c");
  });
  expect(faults).toEqual(["partition link", "heal link"]);
});

test.each([
  ["upstream", "a"],
  ["downstream", "ab"],
])(
  "a drop %s loses that direction alone, and the stream never goes on with a hole in it",
  async (direction, arrives) => {
    await through(async (link, heard) => {
      const client = await greeted(link);
      link.drop(direction);
      client.socket.write("b");
      await until(() => heard.text === arrives);
      await quiet();
      link.heal();
      await until(() => client.error === "ECONNRESET");
      expect([heard.text, client.got]).toEqual([arrives, "a"]);
      await greeted(link);
    });
  },
);

test("a reset ends the open connections, and new ones work", async () => {
  await through(async (link) => {
    const client = await greeted(link);
    link.reset();
    await until(() => client.error === "ECONNRESET");
    await greeted(link);
  });
});

test("a fault can strike one client", async () => {
  const faults = await through(
    async (link) => {
      const [a, b] = [await greeted(link, "a"), await greeted(link, "b")];
      link.from("a").partition();
      for (const { socket } of [a, b]) socket.write("!");
      await until(() => b.got === "b!");
      await quiet();
      expect(a.got).toBe("a");
      link.from("a").heal();
      await until(() => a.got === "a!");
    },
    { options: { identify: String } },
  );
  expect(faults).toEqual(["partition a → link", "heal a → link"]);
});

test("a proxy that the traffic went around cannot pass", async () => {
  await through((link) => link.partition(), { completes: "INCONCLUSIVE not-reached" });
});

test("a target's URL is kept, and a target that is down resets the client", async () => {
  const { verdicts } = await explore(
    {
      time: "real",
      setup: async (world) => proxy(world, "db", `postgres://me@127.0.0.1:${await freePort(world)}/shop`),
      actors: {
        async one({ system, observe }) {
          observe("url", expect(system.url).toBe(`postgres://me@127.0.0.1:${system.port}/shop`));
          const client = dial(system.port);
          await until(() => client.error === "ECONNRESET");
        },
      },
      claims: { any: sometimes(events()) },
    },
    { runs: 1 },
  );
  expect(verdicts.completes).toBe("PASS holds");
});

test.each([0, 70_000, "localhost", "redis://localhost", undefined])("the target %j is bad input", async (target) => {
  const definition = { setup: (world) => proxy(world, "link", target), actors: { one() {} } };
  await expect(explore({ ...definition, claims: { any: sometimes(events()) } })).rejects.toThrow("needs a port");
});
