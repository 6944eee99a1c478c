import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, inquest, launch, project, ROOT, scratch } from "../../../testing/project.js";

const PUBLIC = join(ROOT, "../shared/data/porcupine");
if (!existsSync(PUBLIC)) console.warn(`NOT CHECKED: the public histories are missing from ${PUBLIC}`);

test.skipIf(!existsSync(PUBLIC))(
  "every public history gets its published verdict, with no flag but --model",
  async () => {
    const rows = readFileSync(join(PUBLIC, "expected.tsv"), "utf8").trim().split("\n").slice(1);
    const published = rows.map((row) => row.split("\t"));
    expect(published.length).toBeGreaterThan(100);
    for (const model of new Set(published.map(([, name]) => name))) {
      const wanted = published.filter(([, name]) => name === model);
      const args = ["judge", ...wanted.map(([file]) => file), "--model", model, "--json", "--out", scratch()];
      const { json } = await inquest(args, { cwd: PUBLIC });
      expect(json.results.map(({ name, verdict }) => [name, model, verdict])).toEqual(wanted);
    }
  },
);

const HISTORY =
  '{"process": 0, "type": "invoke", "f": "read"}\n{"process": 0, "type": "ok", "f": "read", "value": 5}\n';
const claimsOf = (body) => `import { actions, always } from "inquest";\nexport default { ${body} };`;
const below = (limit) => claimsOf(`small: always(actions<unknown, number>("read"), ({ output }) => output < ${limit})`);

test("judge and replay decide a history's receipt again by today's claims", async () => {
  const cwd = project({ "h.jsonl": HISTORY, "claims.ts": below(9) });
  const run = async (...args) => {
    const { code, json } = await inquest([...args, "--json"], { cwd });
    return { code, ...json.results[0] };
  };
  const first = await run("judge", "h.jsonl", "--claims", "claims.ts", "--model", "Register", "--initial", "5");
  expect(first).toMatchObject({ code: 0, claims: [{ name: "linearizable" }, { name: "small" }] });

  writeFileSync(join(cwd, "claims.ts"), below(5));
  for (const command of ["judge", "replay"]) {
    expect(await run(command, first.receipt)).toMatchObject({
      code: 1,
      digest: first.digest,
      sourceChanged: true,
      claims: [{ verdict: "PASS" }, { verdict: "FAIL" }],
    });
  }
  writeFileSync(join(cwd, "claims.ts"), below(9).replace("small", "renamed"));
  expect(await run("judge", first.receipt)).toMatchObject({ code: 3, claims: [{}, {}, { reason: "claim-gone" }] });
});

test("a user's claims see every event of a long history", async () => {
  const cwd = project({ "h.jsonl": HISTORY.repeat(25_000) + HISTORY.replace("5", "9"), "claims.ts": below(9) });
  const { json } = await inquest(["judge", "h.jsonl", "--claims", "claims.ts", "--json"], { cwd });
  expect(json.results[0].claims).toMatchObject([{ verdict: "FAIL", cites: [25_000] }]);
  // The worker read the history for itself. A receipt's events are handed to it.
  writeFileSync(join(cwd, "claims.ts"), below(10));
  const again = await inquest(["judge", json.results[0].receipt, "--json"], { cwd });
  expect(again.json.results[0].claims).toMatchObject([
    { verdict: "PASS", cites: { length: 10_000 }, citesLeftOut: 15_001 },
  ]);
});

test("the HTTP driver's selector picks a HAR's entries, and a body that it lacks is no evidence", async () => {
  const entry = (status) => ({
    startedDateTime: "2024-01-01T00:00:00Z",
    time: 1,
    request: { method: "GET", url: "http://localhost/", headers: [] },
    response: { status, headers: [{ name: "Content-Encoding", value: "gzip" }], content: { size: 9 } },
  });
  const cwd = project({
    "a.har": JSON.stringify({ log: { entries: [entry(200), entry(503)] } }),
    "claims.ts": `import { never } from "inquest"; import { exchanges } from "inquest/http";
      export default {
        status: never(exchanges(), ({ output }) => output.status >= 500),
        body: never(exchanges(), ({ output }) => output.body.length > 99),
      };`,
  });
  const { json } = await inquest(["judge", "a.har", "--claims", "claims.ts", "--json"], { cwd });
  expect(json.results[0].claims).toMatchObject([
    { verdict: "FAIL", cites: [1] },
    { verdict: "INCONCLUSIVE", reason: "gap" },
  ]);
});

test("--timeout stops a claim that never ends", async () => {
  const cwd = project({ "h.jsonl": HISTORY, "claims.ts": claimsOf("spins: always(actions(), () => { for (;;); })") });
  expect((await inquest(["judge", "h.jsonl", "--claims", "claims.ts", "--timeout", "100ms"], { cwd })).code).toBe(3);
});

test("a history can come through a pipe", async () => {
  const script = 'cat h | "$0" "$1" judge /dev/stdin --model register --initial null';
  const { code, stdout } = await launch("sh", ["-c", script, process.execPath, CLI], { cwd: project({ h: HISTORY }) });
  expect([code, stdout]).toEqual([1, expect.stringContaining("the state could be null")]);
});

test("a bad line is exit 2, with its place and no stack", async () => {
  const cwd = project({ "h.jsonl": `${HISTORY}{"process": 0,, }\n` });
  expect(await inquest(["judge", "h.jsonl", "--model", "register", "--json"], { cwd })).toEqual({
    code: 2,
    stdout: "",
    stderr: "error: h.jsonl:3: expected a key in double quotes\n",
  });
});

test("inquest/judge reads, judges and renders from code", async () => {
  const script = `import { judge, renderText } from "inquest/judge";
    console.log(renderText(await judge(["h"], { model: "register", initial: 5 })));`;
  const { stdout } = await launch(process.execPath, ["main.js"], { cwd: project({ h: HISTORY, "main.js": script }) });
  expect(stdout).toMatch(/^PASS h\n/);
});
