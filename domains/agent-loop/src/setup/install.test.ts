import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { checkSetup } from "./check.js";
import { configIn } from "./codex-settings.js";
import { install } from "./install.js";

const CAP = "max_concurrent_threads_per_session";
const HOOK = "true inquest-loop stop-hook";
const MINE = '{ type = "command", command = "notify-me" }';
const read = (home, name = "config.toml") => readFileSync(join(home, name), "utf8");
const problemsOf = (home, protocol) => checkSetup(home, scratch(), protocol).problems;

/** Ways to write each table, as lines for the top of the file and as tables. */
const AGENTS = [
  ["", ""],
  ["agents.max_depth = 2 # deep", ""],
  ["agents = { max_depth = 2 }", ""],
  ["agents = {}", ""],
  ["", "[agents] # mine"],
  ["", `[ "agents" ]\n${CAP} = 3 # three`],
  ["", "[agents]\nmax_threads = 4"],
  ["", '[agents.mine]\ndescription = "[agents]"'],
  ["", `[features.multi_agent_v2]\n${CAP} = 4`],
];
const HOOKS = [
  ["", ""],
  ["hooks = { Stop = [] }", ""],
  ["hooks = { SessionStart = [] }", ""],
  [`hooks.Stop = [\n  { hooks = [${MINE}] }, # mine\n]`, ""],
  ["hooks.SessionStart = []", ""],
  ["", `[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "notify-me"`],
  ["", '[hooks.state."a:stop:0:0"]\ntrusted_hash = "x"'],
  ["", "# [[hooks.Stop]]\n# command = 'inquest-loop stop-hook'"],
];

const isWithin = (short, long) => [...long].reduce((at, each) => at + (short[at] === each), 0) === short.length;

test("however a config is written, install completes it, and takes nothing away but a low cap", () => {
  const config = fc
    .tuple(
      fc.constantFrom(...AGENTS),
      fc.constantFrom(...HOOKS),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      fc.boolean(),
    )
    .map(([agents, hooks, eol, bom, ended]) => {
      const lines = ['note = """\n[agents]\n""" # kept', agents[0], hooks[0], agents[1], hooks[1]].filter(Boolean);
      return `${bom ? "\ufeff" : ""}${lines.join("\n")}${ended ? "\n" : ""}`.replaceAll("\n", eol);
    });
  fc.assert(
    fc.property(config, (before) => {
      const home = scratch({ "config.toml": before });
      install(home, HOOK);
      const after = read(home);
      expect(isWithin(before.replace(/= [34]\b/, "="), after), after).toBe(true);
      expect(/(?<!\r)\n/.test(after)).toBe(!before.includes("\r"));
      expect(configIn(home).value.note).toMatch(/^\[agents\]\s+$/);
      expect(problemsOf(home)).toEqual([]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("it keeps the user's own agent and a higher cap, and writes through a link with the same mode", () => {
  const mine = 'name = "worker"\nmodel = "mine"\n';
  const home = scratch({ "real.toml": `agents.${CAP} = 30\n`, "agents/mine.toml": mine });
  symlinkSync("real.toml", join(home, "config.toml"));
  chmodSync(join(home, "real.toml"), 0o640);
  install(home, HOOK);
  expect(readdirSync(join(home, "agents"))).not.toContain("worker.toml");
  expect([read(home, "agents/mine.toml"), configIn(home).value.agents[CAP]]).toEqual([mine, 30]);
  expect(lstatSync(join(home, "config.toml")).isSymbolicLink()).toBe(true);
  expect([statSync(join(home, "real.toml")).mode & 0o777, read(home, "real.toml")]).toEqual([
    0o640,
    expect.stringContaining("stop-hook"),
  ]);
});

test("a hook of ours that no longer runs gets the new command", () => {
  const home = scratch();
  install(home, "/absent/inquest-loop stop-hook");
  expect(checkSetup(home, home, undefined).warnings[0]).toContain("does not run");
  install(home, HOOK);
  expect(configIn(home).value.hooks.Stop).toMatchObject([{ hooks: [{ command: HOOK }] }]);
});

test("a hook in hooks.json is not added again", () => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "inquest-loop stop-hook" }] }] };
  const home = scratch({ "hooks.json": JSON.stringify({ hooks }) });
  install(home, HOOK);
  expect(read(home)).not.toContain("stop-hook");
});

test("a config that does not parse is named by its line, and nothing is written", () => {
  const home = scratch({ "config.toml": "a = 1\nb = \n" });
  expect(() => install(home, HOOK)).toThrow(/config\.toml:[23]: /);
  expect(readdirSync(home)).toEqual(["config.toml"]);
});

test("the check names each thing that is missing or switched off", () => {
  const home = scratch({ "config.toml": `features.hooks = false\nagents.${CAP} = 3\n` });
  expect(problemsOf(home, scratch())).toEqual(
    [
      "no agent worker, senior,",
      `${CAP} is 3`,
      "no Stop hook",
      "features.hooks is false",
      "contract.md: does not exist",
    ].map((words) => expect.stringContaining(words)),
  );
});
