import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { always, calls, observations, sometimes } from "#oracle";
import { explore } from "../../../../../testing/explore.js";
import { scratch } from "../../../../../testing/project.js";

const HOST = "127.0.0.1";

async function listening(world, server, ...address) {
  await once(server.listen(...(address.length > 0 ? address : [0, HOST])), "listening");
  world.defer(() => void (server.closeAllConnections?.(), server.close()));
  return server.address().port;
}

/** Two actors add one to a number that a server holds. `setup` gives a function that asks the server. */
function race(setup, add, more = {}, runs = 20) {
  const actor = ({ system }) => add(system);
  const inspect = async ({ system, observe }) => observe("total", await system("get"));
  const claims = { kept: always(observations("total"), ({ value }) => value === 2) };
  return explore({ setup, actors: { a: actor, b: actor }, inspect, claims, ...more }, { runs });
}

const readThenWrite = async (ask) => ask(`set=${(await ask("get")) + 1}`);

function counter() {
  let value = 0;
  return (line) => String((value = line === "add" ? value + 1 : Number(line.split("=")[1] ?? value)));
}

const serveLines = (answer) => (socket) =>
  createInterface(socket.on("error", () => undefined)).on("line", (line) => socket.write(`${answer(line)}\n`));

const askByLine = (open) => async (line) => {
  const socket = open();
  socket.write(`${line}\n`);
  const [reply] = await once(socket, "data");
  socket.destroy();
  return Number(reply);
};

test("a first write that is too short to show its protocol is a step", async () => {
  const setup = (world) => listening(world, createTcpServer(serveLines(counter())));
  const actors = { a: ({ system }) => askByLine(() => connect(system, HOST))("get") };
  const claims = { written: sometimes(calls("tcp.write"), ({ input }) => input[0].bytes === 4) };
  expect((await explore({ setup, actors, claims }, { runs: 1 })).verdicts.written).toMatch(/^PASS/);
});

const httpCounter = (answer = counter()) => createServer(({ url }, response) => response.end(answer(url.slice(1))));
const byFetch = (port) => async (line) => Number(await (await fetch(`http://${HOST}:${port}/${line}`)).text());

let credentials;
beforeAll(() => {
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -";
  const both = execFileSync("openssl", flags.split(" "), { stdio: "pipe" });
  credentials = { key: both, cert: both };
});

describe.each([
  ["fetch", "http.request", async (world) => byFetch(await listening(world, httpCounter()))],
  [
    "node:http",
    "http.request",
    async (world) => {
      const port = await listening(world, httpCounter());
      return async (line) => Number(await text((await once(get(`http://${HOST}:${port}/${line}`), "response"))[0]));
    },
  ],
  [
    "a WebSocket",
    "websocket.send",
    async (world) => {
      const [server, answer, askers] = [createServer(), counter(), []];
      new WebSocketServer({ server }).on("connection", (each) =>
        each.on("message", (line) => each.send(answer(String(line)))),
      );
      const socket = new WebSocket(`ws://${HOST}:${await listening(world, server)}`);
      world.defer(() => socket.terminate());
      await once(
        socket.on("message", (reply) => askers.shift()(Number(reply))),
        "open",
      );
      return (line) => new Promise((resolve) => (askers.push(resolve), socket.send(line)));
    },
  ],
  [
    "an unknown protocol on a Unix socket",
    "tcp.write",
    async (world) => {
      const path = join(scratch(), "socket");
      await listening(world, createTcpServer(serveLines(counter())), path);
      return askByLine(() => connect(path));
    },
  ],
  [
    "an unknown protocol in TLS",
    "tcp.write",
    async (world) => {
      const port = await listening(world, tls.createServer(credentials, serveLines(counter())));
      return askByLine(() => tls.connect({ host: HOST, port, ca: credentials.cert, servername: "localhost" }));
    },
  ],
])("over %s", (_title, name, setup) => {
  test("a lost update is found, and an atomic one passes", async () => {
    const lost = await race(setup, readThenWrite);
    expect(lost.verdicts).toMatchObject({
      kept: expect.stringMatching(/^FAIL/),
      completes: expect.stringMatching(/^PASS/),
    });
    expect(lost.run.events.filter((event) => event.name === name)).toHaveLength(4);
    expect((await race(setup, (ask) => ask("add"), {}, 8)).verdicts.kept).toMatch(/^PASS/);
  });
});

test("a server in this process sleeps on the virtual clock, inside a race of its own", async () => {
  const setup = async (world) => {
    let value = 0;
    const server = createServer(async ({ url }, response) => {
      const before = value;
      if (url === "/add") value = await sleep(60_000, before + 1);
      response.end(String(value));
    });
    return byFetch(await listening(world, server));
  };
  expect((await race(setup, (ask) => ask("add"))).verdicts.kept).toMatch(/^FAIL/);
});

const HOUR = 3_600_000;
const inTime = (work) => Promise.race([work, sleep(2 * HOUR, "late")]);
const gzipped = (_request, response) => response.setHeader("content-encoding", "gzip").end(gzipSync("whole"));

async function* slowly() {
  yield Buffer.from("who");
  yield await sleep(HOUR, Buffer.from("le"));
}

test.each([
  [
    "a client's timeout",
    (_request, response) => setTimeout(() => response.end(), HOUR),
    (url) =>
      new Promise((done) =>
        get(url, { timeout: 60_000 }, () => done("answered"))
          .on("error", done)
          .on("timeout", () => done("timeout")),
      ),
    "timeout",
  ],
  [
    "a server's timeout",
    (_request, response) => response.setTimeout(HOUR, () => response.end("timeout")),
    async (url) => (await fetch(url)).text(),
    "timeout",
  ],
  [
    "the Date header",
    (_request, response) => setTimeout(() => response.end(), HOUR),
    async (url) => Math.abs(Date.parse((await fetch(url)).headers.get("date")) - Date.now()) < 1000,
    true,
  ],
  ["a response's stream", gzipped, async (url) => text((await fetch(url)).body), "whole"],
  ["a response's clone", gzipped, async (url) => (await fetch(url)).clone().text(), "whole"],
  [
    "a streamed upload",
    async (request, response) => response.end(await text(request)),
    async (url) => (await fetch(url, { method: "POST", body: slowly(), duplex: "half" })).text(),
    "whole",
  ],
])("%s keeps the run's clock", async (_title, serve, ask, wanted) => {
  const definition = {
    setup: async (world) => `http://${HOST}:${await listening(world, createServer(serve))}`,
    actors: { one: async ({ system, observe }) => observe("got", await inTime(ask(system))) },
    claims: { right: always(observations("got"), ({ value }) => value === wanted) },
  };
  expect((await explore(definition, { runs: 3 })).verdict).toBe("PASS");
});

test("a request is still sent after its caller has given up and closed the socket", async () => {
  const setup = async (world) => {
    const port = await listening(world, createTcpServer(serveLines(counter())));
    return Object.assign(
      askByLine(() => connect(port, HOST)),
      { port },
    );
  };
  async function add({ port }) {
    const socket = connect(port, HOST);
    await once(socket, "connect");
    socket.write("add\n");
    socket.destroy();
  }
  expect((await race(setup, add, {}, 5)).verdicts.kept).toMatch(/^PASS/);
});

describe("with a server in another process", () => {
  let [child, port] = [];
  beforeAll(async () => {
    child = fork(join(import.meta.dirname, "fixtures/counter.js"));
    [port] = await once(child, "message");
  });
  afterAll(() => child.kill());
  const setup = async () => (await byFetch(port)("set=0"), byFetch(port));

  test("two requests can be inside it at once", async () => {
    expect((await race(setup, (ask) => ask("slow-add"))).verdicts.kept).toMatch(/^FAIL/);
  });

  test("no timeout passes a slow reply", async () => {
    const add = (ask) => Promise.race([ask("slow").then(() => ask("add")), sleep(10_000)]);
    expect((await race(setup, add, {}, 3)).verdicts.kept).toMatch(/^PASS/);
  });

  test.each([
    ["lose-reply", "unknown", /^FAIL/],
    ["reject", "refused", /^PASS/],
  ])("%s breaks the connection, and the call is %s", async (fault, outcome, verdict) => {
    const claims = {
      kept: always(observations("total"), ({ value }) => value === 2),
      struck: sometimes(calls("http.request"), (call) => call.outcome === outcome),
    };
    const found = await race(setup, (ask) => ask("add").catch(() => ask("add")), { faults: { http: [fault] }, claims });
    expect([found.verdicts.kept, found.verdicts.struck]).toEqual([
      expect.stringMatching(verdict),
      expect.stringMatching(/^PASS/),
    ]);
  });

  test.each([
    [4000, /^PASS/],
    [60_000, /^FAIL/],
  ])("a delay of up to %i ms meets a retry after 5 s only if it can outlast it", async (maxDelay, verdict) => {
    const add = async (ask) => (await Promise.race([ask("add"), sleep(5000)])) ?? ask("add");
    const more = { faults: { http: ["delay"] }, maxDelay };
    expect((await race(setup, add, more)).verdicts.kept).toMatch(verdict);
  });

  test.each(["nonsense", "endless", "cut-short"])(
    "a reply that is %s reaches the client, and the run goes on",
    async (kind) => {
      async function add(ask) {
        const socket = connect(port, HOST);
        socket.write(`GET /${kind} HTTP/1.1\r\nhost: counter\r\n\r\n`);
        await once(socket, "data");
        socket.destroy();
        await ask("add");
      }
      const { verdicts } = await race(setup, add, {}, 1);
      expect(Object.values(verdicts).map((each) => each.split(" ")[0])).toEqual(["PASS", "PASS"]);
    },
  );
});
