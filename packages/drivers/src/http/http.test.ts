import { once } from "node:events";
import { createServer } from "node:http";
import zlib, { deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import express from "express";
import { describe, expect, onTestFinished, test } from "vitest";
import { evidenceDigest, header, isGap } from "#evidence";
import { always, observations, sometimes } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { exchanges, http } from "./http.js";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const bodyOf = async (request) => Buffer.concat(await request.toArray());
const BYTES = Buffer.from(Array.from({ length: 256 }, (_, at) => at));

async function serve(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** One run of one actor. Returns what the actor returned, and the run's events. */
async function drive(target, actor, { options, time } = {}) {
  let result;
  const { run, verdicts } = await explore(
    {
      time,
      setup: (world) => http(world, "api", target, options),
      actors: { one: async (context) => (result = await actor(context.system, context)) },
      claims: { sent: sometimes(exchanges("api")) },
    },
    { runs: 1 },
  );
  expect(verdicts).toEqual({ sent: "PASS holds", completes: "PASS holds" });
  return { result, run, events: run.events };
}

test("two requests can be inside a server at a URL at once", async () => {
  let inside = 0;
  const { url } = await serve(async (_request, response) => {
    const others = inside++;
    await pause(100);
    inside--;
    response.end(String(others));
  });
  const actor = async ({ system, observe }) => observe("others", await (await system.fetch("/")).text());
  const claims = { together: sometimes(observations("others"), ({ value }) => value === "1") };
  const setup = (world) => http(world, "api", url);
  expect((await explore({ setup, actors: { a: actor, b: actor }, claims }, { runs: 5 })).verdicts.together).toMatch(
    /^PASS/,
  );
});

describe.each([
  ["a listener", async (listener) => listener, "virtual"],
  ["a base URL", async (listener) => (await serve(listener)).url, "virtual"],
  ["a listener in real time", async (listener) => listener, "real"],
])("with %s", (_title, targetFor, time) => {
  test("what is recorded is what crossed the wire", async () => {
    let received;
    const target = await targetFor(async (request, response) => {
      received = request.rawHeaders;
      response.writeHead(201, ["X-Twice", "1", "x-twice", "2"]).end(await bodyOf(request));
    });
    const init = {
      method: "post",
      headers: [
        ["X-B", "1"],
        ["x-a", "2"],
        ["X-B", "3"],
      ],
      body: BYTES,
    };
    const { result, events } = await drive(target, async (api) => (await api.fetch("/echo?q=1", init)).arrayBuffer(), {
      time,
    });
    const [{ input, output, outcome }] = events;
    expect([outcome, input.method, new URL(input.url).search, output.status]).toEqual(["ok", "POST", "?q=1", 201]);
    expect(input.headers.flat()).toEqual(received);
    expect(output.headers.slice(0, 2)).toEqual([
      ["X-Twice", "1"],
      ["x-twice", "2"],
    ]);
    for (const bytes of [input.body, output.body, result]) expect(Buffer.from(bytes)).toEqual(BYTES);
  });

  test("streamed bodies are recorded whole, even if the actor never reads them", async () => {
    const target = await targetFor(async (request, response) => {
      response.write(await bodyOf(request));
      await pause(5);
      response.end(" and the rest");
    });
    const body = ReadableStream.from([Buffer.from("one "), Buffer.from("two")]);
    const actor = async (api) => {
      await api.fetch("/", { method: "PUT", body, duplex: "half" });
      // In steps: after a stall, one long timer would fire before the socket had been read.
      for (let step = 0; step < 10; step++) await pause(5);
    };
    const { events } = await drive(target, actor, { time });
    expect(String(events[0].output.body)).toBe("one two and the rest");
  });

  test("each redirect is an exchange of its own, and request() follows none", async () => {
    const target = await targetFor(({ url, method }, response) =>
      url === "/old" ? response.writeHead(303, { location: "/new" }).end() : response.end(method),
    );
    const actor = async (api) => [
      await (await api.fetch("/old", { method: "POST" })).text(),
      (await api.request("/old")).status,
    ];
    const { result, events } = await drive(target, actor, { time });
    expect(result).toEqual(["GET", 303]);
    expect(events.map(({ output }) => output.status)).toEqual([303, 200, 303]);
  });

  test.each([
    ["before the head", (request) => request.socket.destroy()],
    ["in the body", (request, response) => response.write("half", () => request.socket.destroy())],
  ])("a reset %s is unknown, and is not retried", async (_when, reset) => {
    let requests = 0;
    const target = await targetFor((...args) => (requests++, reset(...args)));
    const actor = (api, { act }) => act("get", null, async () => (await api.fetch("/")).text()).catch(String);
    const { events } = await drive(target, actor, { time });
    expect([requests, ...events.map(({ outcome }) => outcome)]).toEqual([1, "unknown", "unknown"]);
  });

  test("a timeout after sending is unknown", async () => {
    let onArrival;
    const arrived = new Promise((resolve) => (onArrival = resolve));
    const target = await targetFor(() => onArrival());
    const actor = async (api) => {
      const controller = new AbortController();
      const failure = api.fetch("/", { signal: controller.signal }).catch(({ name }) => name);
      // On a busy machine, a timeout that began at once could pass before the request had left.
      await arrived;
      const timeout = AbortSignal.timeout(30);
      await once(timeout, "abort");
      controller.abort(timeout.reason);
      return failure;
    };
    const { result, events } = await drive(target, actor, { time, options: { patience: 20 } });
    expect([result, events[0].outcome]).toEqual(["TimeoutError", "unknown"]);
  });

  test("server-sent events are observed as they arrive, and a stream that is left has a gap for a body", async () => {
    const target = await targetFor(async (_request, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write("event: hello\nda");
      await pause(5);
      response.write("ta: é\nid: 7\n\n");
    });
    const actor = async (api) => {
      for await (const chunk of (await api.fetch("/")).body) if (Buffer.from(chunk).includes("\n\n")) break;
    };
    const { events } = await drive(target, actor, { time });
    expect(events[1]).toMatchObject({ name: "api.event", actor: "one", value: { event: "hello", data: "é", id: "7" } });
    expect([events[0].outcome, isGap(events[0].output.body)]).toEqual(["ok", true]);
  });
});

test("a refused connection is refused", async () => {
  const { server, url } = await serve();
  await once(server.close(), "close");
  const { events } = await drive(url, (api, { act }) => act("get", null, () => api.fetch("/")).catch(String));
  expect(events.map(({ outcome }) => outcome)).toEqual(["refused", "refused"]);
});

test("credentials and cookies reach the server but not the record", async () => {
  const listener = ({ headers }, response) =>
    response.setHeader("set-cookie", "id=cookie-value; Path=/").end(headers.authorization);
  const actor = async (api) => (await api.fetch("/", { headers: { Authorization: "Bearer token-value" } })).text();
  const { result, events } = await drive(listener, actor);
  expect(result).toBe("Bearer token-value");
  expect(JSON.stringify(events) + events[0].output.body).not.toMatch(/token-value|cookie-value/);
  expect(header(events[0].input, "authorization")).toMatch(/^⟦secret \d⟧$/);
});

test("a compressed body is recorded as sent, and read as meant", async () => {
  const listener = (_request, response) => response.setHeader("content-encoding", "gzip").end(gzipSync("plain"));
  const { result, events } = await drive(listener, async (api) => (await api.fetch("/")).text());
  expect([result, Buffer.from(events[0].output.body)]).toEqual(["plain", gzipSync("plain")]);
});

test("the evidence digest does not depend on the port or a form's boundary", async () => {
  const digest = async () => {
    const body = new FormData();
    body.set("name", "sam");
    const { url } = await serve((_request, response) => response.end("ok"));
    return evidenceDigest((await drive(url, (api) => api.fetch("/", { method: "POST", body }))).run);
  };
  expect(await digest()).toBe(await digest());
});

describe("faults", () => {
  const counting = (faults, actor = ({ system }) => system.api.fetch("/", { method: "POST" })) => ({
    setup(world) {
      const system = {
        count: 0,
        api: http(world, "api", (_request, response) => response.end(String(++system.count)), { faults }),
      };
      return system;
    },
    actors: { one: actor },
    inspect: ({ system, observe }) => observe("count", system.count),
    claims: { clean: always(exchanges(), ({ outcome, id }) => outcome === "ok" && id === 0) },
  });

  test.each([
    ["reject", "refused", 0],
    ["lose-reply", "unknown", 1],
    ["duplicate", "ok", 2],
  ])("%s gives the outcome %s after %i effects", async (fault, outcome, count) => {
    const { run, verdicts } = await explore(counting([fault]));
    expect([run.events[0].outcome, run.events.at(-1).value, verdicts.completes]).toEqual([
      outcome,
      count,
      "PASS holds",
    ]);
  });

  test("a delayed request that the caller gave up on still lands", async () => {
    const actor = ({ system }) => system.api.fetch("/", { signal: AbortSignal.timeout(100) }).catch(String);
    const { run } = await explore(counting(["delay"], actor));
    expect([run.events[0].outcome, run.events[0].endTime, run.events.at(-1).value]).toEqual(["unknown", 100, 1]);
  });
});

test("an Express app's race is found, with its JSON bodies parsed", async () => {
  const post = ({ system }) =>
    system.fetch("/", { method: "POST", headers: { "content-type": "application/json" }, body: '{"by":2}' });
  const { verdicts, run, repeats, notes } = await explore({
    setup(world) {
      const state = { total: 0, get: async () => state.total, set: async (total) => void (state.total = total) };
      const store = world.control("store", state);
      const app = express().use(express.json());
      app.post("/", async ({ body }, response) => response.json(await store.set((await store.get()) + body.by)));
      return { ...http(world, "api", app), state };
    },
    actors: { a: post, b: post },
    inspect: ({ system, observe }) => observe("total", system.state.total),
    claims: { adds: always(observations("total"), ({ value }) => value === 4) },
  });
  expect([verdicts.adds, run.events.at(-1).value]).toEqual(["FAIL counterexample", 2]);
  expect([repeats, notes]).toEqual([true, []]);
});

test("a fetch of a data: URL has not gone around the driver", async () => {
  const { verdicts } = await explore(
    {
      setup: (world) => http(world, "api", () => undefined, { global: true }),
      actors: { one: async ({ observe }) => observe("got", await (await fetch("data:,hi")).text()) },
      claims: { got: always(observations("got"), ({ value }) => value === "hi") },
    },
    { runs: 1 },
  );
  expect(verdicts).toEqual({ got: "PASS holds", completes: "PASS holds" });
});

test("global fetch is answered by a listener, and a call that nothing answers is never sent", async () => {
  let reached = 0;
  const { url } = await serve((_request, response) => response.end(String(++reached)));
  const listener = ({ headers }, response) => response.end(headers.host);
  const actor = async () => [
    await (await fetch("https://auth.example/x")).text(),
    await fetch(url).catch(({ cause }) => cause.code),
  ];
  const { result, events } = await drive(listener, actor, { options: { global: "https://auth.example" } });
  expect([...result, reached]).toEqual(["auth.example", "ECONNREFUSED", 0]);
  expect(events.map(({ outcome }) => outcome)).toEqual(["ok", "refused"]);
  expect(await (await fetch(url)).text()).toBe("1");
});

test.each([
  ["deflate", deflateSync("hello")],
  ["deflate", deflateRawSync("hello")],
  ["deflate, GZIP", gzipSync(deflateSync("hello"))],
  ["identity", "hello"],
  ...(zlib.zstdCompressSync ? [["zstd", zlib.zstdCompressSync("hello")]] : []),
])("a body coded as %s reads as it does with Node's fetch", async (coding, body) => {
  const listener = (_request, response) => response.writeHead(200, { "content-encoding": coding }).end(body);
  expect((await drive(listener, async (api) => (await api.fetch("/")).text())).result).toBe("hello");
});

test("a header's value is trimmed, as when a token was read from a file", async () => {
  const { result } = await drive(
    (request, response) => response.end(request.headers["x-key"]),
    async (api) => (await api.fetch("/", { headers: { "x-key": " abc\n" } })).text(),
  );
  expect(result).toBe("abc");
});

test("a password in a URL is refused, and is in no event or message", async () => {
  const listener = (_request, response) => response.end();
  const { result, events } = await drive(listener, async (api) => {
    await api.fetch("/");
    return api.fetch("http://ann:hunter22@localhost/").catch(String);
  });
  expect([result, events.length]).toEqual([
    "TypeError: a URL cannot hold credentials: send an Authorization header",
    1,
  ]);
  await expect(drive("http://ann:hunter22@127.0.0.1", () => {})).rejects.toThrow(/^(?!.*hunter22).*credentials/);
});

describe("global fetch gives what Node's own gives", () => {
  const listener = async (request, response) => {
    const { url, method, headers } = request;
    if (url.startsWith("/go")) return response.writeHead(Number(url.slice(3)), { location: "/x" }).end();
    const body = String(await bodyOf(request)).replace(/-+formdata-undici-\d+/g, "");
    response.setHeader("set-cookie", ["a=1", "b=2"]);
    response.end(JSON.stringify([url, method, body, headers.accept, headers["user-agent"]]));
  };
  const form = new FormData();
  form.set("name", "sam");
  const post = (url) => new Request(url, { method: "POST", body: "a" });
  const twice = (request) => fetch(request).then(() => fetch(request));

  test.each([
    ["a fragment", (base) => fetch(`${base}/x?q#top`)],
    ["a redirect that drops the body", (base) => fetch(post(`${base}/go302`))],
    ["a redirect that keeps the body", (base) => fetch(`${base}/go307`, { method: "PUT", body: "é" })],
    ["a redirect that is not followed", (base) => fetch(`${base}/go302`, { redirect: "manual" })],
    ["a redirect that is refused", (base) => fetch(`${base}/go302`, { redirect: "error" })],
    ["a form", (base) => fetch(base, { method: "POST", body: form })],
    ["a data: URL", () => fetch("data:text/plain,hi")],
    ["a Request that was used", (base) => twice(post(base))],
    ["a GET with a body", (base) => fetch(base, { body: "a" })],
    ["an aborted signal", (base) => fetch(base, { signal: AbortSignal.abort() })],
    ["HEAD", (base) => fetch(base, { method: "HEAD" })],
  ])("for %s", async (_title, call) => {
    const { url } = await serve(listener);
    const look = async () => {
      const response = await call(url).catch(({ name }) => name);
      if (typeof response === "string") return response;
      const clone = response.clone();
      const { status, ok, redirected, type, headers } = clone;
      const isNative = clone instanceof Response && headers instanceof Headers;
      return [clone.url, status, ok, redirected, type, isNative, headers.getSetCookie(), await clone.text()];
    };
    const plain = await look();
    const actor = (api) => api.request("/").then(look);
    expect((await drive(listener, actor, { options: { global: url } })).result).toEqual(plain);
  });
});
