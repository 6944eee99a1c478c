import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runVitest } from "#project";
import { examples, inquest, project } from "../../../testing/project.js";

const STEPS = [
  "await cell.set((await cell.get()) + input)",
  "await cell.add(input)",
  'await act("add", input, () => cell.add(input)).catch(() => {})',
  "await new Promise((resolve) => setTimeout(resolve, Math.random() * 20))",
  'observe("glimpse", await cell.get())',
  'observe("glimpse", () => "a gap")',
  'if ((await cell.get()) > 7) throw new Error("too much")',
];
const CLAIMS = [
  'always(observations("total"), (o) => o.value >= 0)',
  'always(observations("total"), (o) => o.value < 9)',
  'never(observations("glimpse"), (o) => o.value === 3)',
  'eventually(actions("add"), (a) => a.outcome === "ok")',
  'sometimes(observations("total"), (o) => o.value === 4)',
  'always(actions("add"), (a) => a.output > 0)',
  'leadsTo(calls("cell.get"), calls("cell.set"))',
  'precedes(calls("cell.get"), calls("cell.set"))',
  'always(observations("total"), (o) => o.value > 5 ? o.missing.field : true)',
];

const definitions = fc.record({
  actors: fc.array(fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 }),
  claims: fc.subarray(CLAIMS, { minLength: 1, maxLength: 3 }),
  faults: fc.subarray(["reject", "lose-reply", "delay", "duplicate"]),
});

const sourceOf = ({ actors, claims, faults }, at) => `export const s${at} = scenario({
  name: "scenario ${at}", runs: 60, input: fc.integer({ min: 1, max: 4 }),
  setup(world) {
    let total = 0;
    const cell = { get: async () => total, set: async (next) => (total = next), add: async (more) => (total += more) };
    return world.control("cell", cell, { faults: ${JSON.stringify(faults)} });
  },
  actors: { ${actors.map((steps, n) => `async a${n}({ system: cell, input, act, observe }) { ${steps.join("; ")} }`).join(",\n")} },
  inspect: async ({ system, observe }) => observe("total", await system.get()),
  claims: { ${claims.map((claim, n) => `c${n}: ${claim}`).join(",\n")} },
});`;

const verdictsOf = ({ json }) =>
  json.results.map(({ claims }) => claims.map(({ name, verdict }) => `${name} ${verdict}`));

async function generatedVerdicts(cwd, receipts) {
  const files = (await inquest(["generate", ...receipts, "--json"], { cwd })).json.files.map((file) => join(cwd, file));
  const outcomes = await runVitest(cwd, files);
  const all = files.map((file) => outcomes.get(file).tests);
  for (const { status, meta } of all.flat()) expect(status === "passed").toBe(meta.verdict === "PASS");
  return all.map((tests) => tests.map(({ title, meta }) => `${title} ${meta.verdict}`));
}

test("run, judge, replay and generated tests give each claim the same verdict", async () => {
  const head = `import fc from "fast-check";
    import { actions, always, calls, eventually, leadsTo, never, observations, precedes, scenario, sometimes } from "inquest";`;
  const cwd = project({
    "many.scenario.ts": [head, ...fc.sample(definitions, { seed: 11, numRuns: 80 }).map(sourceOf)].join("\n"),
  });
  const ran = await inquest(["run", "--json", "--seed", "5"], { cwd });
  const { results } = ran.json;
  const receipts = results.map(({ receipt }) => receipt);
  for (const command of ["judge", "replay"]) {
    expect(verdictsOf(await inquest([command, ...receipts, "--json"], { cwd }))).toEqual(verdictsOf(ran));
  }

  // A vitest file costs a process, so three of each verdict stand for the rest.
  const chosen = ["PASS", "FAIL", "INCONCLUSIVE"].flatMap((wanted) =>
    results.filter(({ verdict }) => verdict === wanted).slice(0, 3),
  );
  expect(chosen).toHaveLength(9);
  const expected = verdictsOf({ json: { results: chosen } });
  expect(
    await generatedVerdicts(
      cwd,
      chosen.map(({ receipt }) => receipt),
    ),
  ).toEqual(expected);
});

test("a suite generated from a kill's receipt is red under that mutant", async () => {
  const cwd = project(examples());
  const [kill] = (await inquest(["mutate", "bank.catalogue.ts", "--json"], { cwd })).json.mutants;
  expect((await generatedVerdicts(cwd, [kill.receipt]))[0]).toContain("never pays out more than it holds FAIL");
});
