import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { acted, observed } from "./fixtures/sample.js";
import { evidenceDigest, firstDifference, relocate, runOf } from "./index.js";

const USUAL = {
  ...{ port: 4312, pid: 77, stack: "at /a/b.ts:1", source: "b.ts:1", date: "Mon", seed: 1, clock: "virtual" },
  ...{ input: 1, complete: true, time: 5, start: 0, actor: "ann", outcome: "ok", status: 200, vary: "a" },
  ...{ body: "x", code: "ECONNRESET", message: "reset", fields: { port: 1, pid: 1, stack: 1 } },
};

function runWith(changes = {}) {
  const { port, pid, stack, source, date, seed, clock, input, complete, time, start, ...facts } = {
    ...USUAL,
    ...changes,
  };
  const host = `127.0.0.1:${port}`;
  const error = Object.assign(new Error(`${facts.message} ${host}`), { code: facts.code, port, pid, stack });
  const headers = [
    ["DATE", date],
    ["Vary", facts.vary],
    ["Content-Length", String(host.length)],
  ];
  const exchange = acted({
    ...{ id: 1, via: "http", actor: facts.actor, outcome: facts.outcome, time, start, source, ambient: { pid } },
    input: { url: `http://${host}/` },
    output: { status: facts.status, headers, body: Buffer.from(`${facts.body} ${host}`) },
    error: Object.assign(error, { socket: { localPort: port + 1 } }),
  });
  const origin = { seed, index: 0, shrinks: [] };
  return runOf([observed(facts.fields), exchange], { origin, clock, input, complete, ambient: [["api", host]] });
}

test.each([
  ["a port", { port: 55_555 }],
  ["a pid", { pid: 78 }],
  ["a stack", { stack: "at /c/d.ts:9" }],
  ["a source line", { source: "b.ts:2" }],
  ["a Date header", { date: "Tue" }],
  ["the seed", { seed: 2 }],
])("the evidence digest ignores %s", (_, changes) => {
  expect(evidenceDigest(runWith(changes))).toBe(evidenceDigest(runWith()));
  expect(firstDifference(runWith(changes), runWith())).toBeUndefined();
});

test("the evidence digest ignores the ids in a PostgreSQL conflict, but no other detail", () => {
  const digestOf = (fields) => evidenceDigest(runOf([acted({ id: 0, error: Object.assign(new Error("no"), fields) })]));
  const deadlock = (id) => ({
    length: 200 + id,
    detail: `Process ${id} waits for ShareLock on transaction ${id}; blocked by process 1.`,
    where: `while updating tuple (0,${id}) in relation "products"`,
  });
  const duplicate = (id) => ({ detail: `Key (id)=(${id}) already exists.` });
  expect(digestOf(deadlock(9))).toBe(digestOf(deadlock(10)));
  expect(digestOf(duplicate(9))).not.toBe(digestOf(duplicate(10)));
});

test("the evidence digest ignores wall time", () => {
  expect(evidenceDigest(runWith({ clock: "real", time: 9 }))).toBe(evidenceDigest(runWith({ clock: "real" })));
});

test.each([
  ["the input", { input: 2 }],
  ["whether the run was complete", { complete: false }],
  ["virtual time", { time: 6 }],
  ["the order", { start: 1 }],
  ["the actor", { actor: "bob" }],
  ["an outcome", { outcome: "unknown" }],
  ["a status", { status: 500 }],
  ["any other header", { vary: "b" }],
  ["a body", { body: "y" }],
  ["an error's code", { code: "EPIPE" }],
  ["an error's message", { message: "closed" }],
  ["a field named port outside an error", { fields: { port: 2, pid: 1, stack: 1 } }],
])("the evidence digest covers %s", (_, changes) => {
  expect(evidenceDigest(runWith(changes))).not.toBe(evidenceDigest(runWith()));
});

test("taking the digest leaves the run as it was", () => {
  const run = runWith();
  evidenceDigest(run);
  expect(run.events[1].output).toEqual(runWith().events[1].output);
});

test("ambient text is not looked for inside labels, and empty text is ignored", () => {
  const digestWith = (pid) => {
    const ambient = [
      ["server 1", "/tmp/scratch"],
      ["pid", pid],
      ["nothing", ""],
    ];
    return evidenceDigest(runOf([observed(Buffer.from(`/tmp/scratch ${pid}`))], { ambient }));
  };
  expect(digestWith("1")).toBe(digestWith("2"));
});

test("the first difference is the first event that differs or is missing", () => {
  expect(firstDifference(runWith(), runWith({ status: 500 }))).toBe(1);
  expect(firstDifference(runOf([observed(1), observed(2, 1)]), runOf([observed(1)]))).toBe(1);
});

test("a run has one digest in any folder, and stacks that name no folder", () => {
  const runIn = (root) => {
    const url = pathToFileURL(root).href;
    const error = Object.assign(new Error(`cannot load ${url}/a.ts`), {
      path: `${root}/a.ts`,
      stack: `at ${url}/b.ts:1`,
    });
    return relocate(runOf([observed(error), observed(Buffer.from(root), 1)]), root);
  };
  expect(evidenceDigest(runIn("/home/my app"))).toBe(evidenceDigest(runIn("/srv/ci")));
  expect(runIn("/home/my app").events[0].value).toMatchObject({ stack: "at b.ts:1", path: "/home/my app/a.ts" });
});

test("the evidence digest sees which secrets are equal, and not how they were numbered", () => {
  const digestOf = (...numbers) => {
    const [a, b, c] = numbers.map((number) => `⟦secret ${number}⟧`);
    return evidenceDigest(runOf([observed([a, b, Buffer.from(c)])], { secrets: 12 }));
  };
  expect(digestOf(12, 1, 12)).toBe(digestOf(1, 2, 1));
  expect(digestOf(1, 2, 2)).not.toBe(digestOf(1, 2, 1));
});

test("the evidence digest sees the ETag of a body that holds nothing ambient", () => {
  const digestOf = (tag) => {
    const output = { status: 200, headers: [["ETag", tag]], body: Buffer.from("x") };
    return evidenceDigest(runOf([acted({ id: 0, via: "http", output })]));
  };
  expect(digestOf("a")).not.toBe(digestOf("b"));
});
