import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { readReceipt } from "#evidence";
import { inquest, launch, project, ROOT } from "../../../testing/project.js";

const server = readFileSync(join(import.meta.dirname, "fixtures/server.js"), "utf8");
const requestsWith = (password) => `# @name logIn
POST http://localhost:3000/login

{"password": "${password}"}
${["earn", "spend"]
  .map(
    (name) => `
###
# @name ${name}
POST http://localhost:3000/${name}
Authorization: Bearer {{logIn.response.body.$.token}}
`,
  )
  .join("")}`;

async function probed(password) {
  const cwd = project({ "server.mjs": server, "requests.http": requestsWith(password) });
  const flags = ["--store", "DATA=files", "--runs", "6", "--no-shrink", "--jobs", "1", "--json"];
  const ended = await inquest(["probe", "requests.http", ...flags, "--", "node", "server.mjs"], { cwd });
  return Object.assign(ended, { cwd });
}

test("only the real race is found, beside a rate limit and a job, and no credential is kept", async () => {
  const { cwd, code, json, stdout } = await probed("made-up-password");
  const verdicts = Object.fromEntries(json.results.map(({ name, verdict }) => [name, verdict]));
  expect([code, verdicts], stdout).toMatchObject([
    1,
    { "spend + spend": "FAIL", "earn + earn": "PASS", "logIn + logIn": "PASS" },
  ]);
  expect(json.results.filter(({ verdict }) => verdict !== "PASS")).toHaveLength(1);
  const kept = json.results.map(({ receipt }) => readReceipt(join(cwd, receipt)));
  const text = inspect(kept, { depth: null, maxArrayLength: null, maxStringLength: null });
  expect(text).toContain("spent.json");
  expect(text + readFileSync(join(cwd, "requests.probe.scenario.ts"), "utf8")).not.toMatch(/made-up-password|issued-/);
});

test("a race that needs a cold cache is found, a pair passes by itself, and a new session's id is not kept", async () => {
  const cwd = project({
    "server.mjs": readFileSync(join(import.meta.dirname, "fixtures/carts.js"), "utf8"),
    "requests.http": "POST /visit\n###\nPOST /add\n",
  });
  const flags = ["--runs", "4", "--no-shrink", "--jobs", "1", "--json"];
  const stores = ["--store", "SESSIONS=files", "--store", "CARTS=files"];
  const probing = ["probe", "requests.http", ...stores, ...flags, "--seed", "1", "--", "node", "server.mjs"];
  const { json, stdout } = await inquest(probing, { cwd });
  expect(
    json.results.map(({ name, verdict }) => [name, verdict]),
    stdout,
  ).toEqual([
    ["POST /add + POST /add", "FAIL"],
    ["POST /visit + POST /visit", "PASS"],
  ]);
  const alone = await inquest(["run", "--name", "visit", ...flags], { cwd });
  expect(alone.json.verdict, alone.stdout).toBe("PASS");
  const receipt = readReceipt(join(cwd, alone.json.results[0].receipt));
  expect(inspect(receipt, { depth: null, maxArrayLength: null })).not.toContain("issued-");
});

test("a file whose log-in is wrong proves nothing", async () => {
  const { json, stderr } = await probed("wrong-password");
  expect([json.verdict, stderr]).toEqual(["INCONCLUSIVE", expect.stringContaining("logIn got 401")]);
  expect(JSON.stringify(json.results.find(({ name }) => name === "first pass").claims)).not.toContain("not-reached");
});

test("the demo finds the finding that the README shows", async () => {
  const { code, stdout } = await launch(process.execPath, ["examples/demo.js"], { cwd: ROOT });
  const [finding] = /`gift\.json balance`.*/.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  expect([code, stdout]).toEqual([0, expect.stringContaining(finding)]);
});
