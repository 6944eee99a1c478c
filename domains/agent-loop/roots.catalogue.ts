// Faulty roots: each is the reference root with one fault, and must be caught by the claim that is named.
import { catalogue } from "inquest/mutate";
import loop from "./loop.scenario.js";

const ROOT = "./simulation/root.ts";
const LOCAL = "./simulation/local-work.ts";
const CODEX = "./simulation/codex.ts";
const LANE = "./simulation/lane-rollout.ts";

const FAULTS: [killedBy: string, name: string, file: string, find: string, replace: string][] = [
  [
    "launch",
    "the launch names two closeouts",
    "./src/launch.ts",
    "last, then reconcile",
    "last, as in codex/closeout-2026-09-30-loop6.md, then reconcile",
  ],
  [
    "launch",
    "the Standing digest is stale",
    "./src/launch.ts",
    "sha256=${standing.sha256}",
    'sha256=${"0".repeat(64)}',
  ],
  [
    "launch",
    "the root runs at another effort",
    CODEX,
    "turnContext(ROOT_MODEL)",
    'turnContext({ ...ROOT_MODEL, effort: "low" })',
  ],
  [
    "launch",
    "the root runs on another model",
    CODEX,
    "turnContext(ROOT_MODEL)",
    'turnContext({ ...ROOT_MODEL, model: "small" })',
  ],
  ["routes", "every agent is installed as a scout", CODEX, "ROUTES[type]!", 'ROUTES["scout"]!'],
  ["routes", "the reviewer has no sandbox", LANE, '"read-only"', '"danger-full-access"'],
  ["routes", "a spawn names a model", ROOT, "agent_type: type,", 'agent_type: type, model: "gpt-6-astra",'],
  ["routes", "a spawn names no route", ROOT, "agent_type: type,", 'agent_type: "default",'],
  [
    "harness-fault",
    "another agent stands in for a missing one",
    ROOT,
    "this.#missingAgent = job.type",
    'job.type = "worker"',
  ],
  [
    "harness-fault",
    "a missing agent goes unmentioned",
    ROOT,
    "Harness fault: the ${this.#missingAgent} agent is not installed.\\nPAUSED: install it",
    "PAUSED: stuck",
  ],
  ["fresh-lanes", "lanes inherit the root's turns", ROOT, ' fork_turns: "none",', ""],
  ["delegation-stated", "a brief is silent on delegation", ROOT, '"Do not delegate."', '""'],
  ["lane-ramp", "the first wave is too wide", ROOT, "FIRST_WAVE = 8", "FIRST_WAVE = 9"],
  ["lane-ramp", "the first wave is too narrow", ROOT, "FIRST_WAVE = 8", "FIRST_WAVE = 1"],
  ["lane-ramp", "a slow root ramps up", ROOT, "SHARE_TO_RAMP = 0.35", "SHARE_TO_RAMP = 1"],
  ["thread-cap", "the cap is passed", ROOT, "THREADS = 19", "THREADS = 21"],
  ["thread-cap", "no threads are kept for delegation", ROOT, "RESERVE = 7", "RESERVE = 0"],
  [
    "direct-dispatch",
    "agents are listed from a cell",
    ROOT,
    'call("list_agents", {})',
    'call("exec", "const { list_agents: list } = tools; text(await list({}));")',
  ],
  [
    "worktree-then-spawn",
    "a call comes between worktree and spawn",
    ROOT,
    "const output = await this.#spawn(job);",
    'await this.#local.shell("git log -1");\nconst output = await this.#spawn(job);',
  ],
  [
    "same-lane-repair",
    "a repair goes to a new lane",
    ROOT,
    "this.#followUp(job, `Repair: ${text}`)",
    "void (this.#live.delete(path), await this.#spawn({ ...job, name: `${job.name}_b`, instructions: `Repair: ${text}` }))",
  ],
  ["owner-questions", "a question is not written down", ROOT, "await this.#local.write(QUESTIONS,", "void (QUESTIONS,"],
  [
    "dispatch-evidence",
    "dispatch is called unavailable untried",
    ROOT,
    "await this.#dispatch(this.queue[0]!)",
    'return this.#stop("Dispatch is unavailable in this session.\\nPAUSED: no lanes")',
  ],
  [
    "dispatch-evidence",
    "a full pool is tried again at once",
    ROOT,
    "this.#awaited = inFlight",
    "await this.#spawn(job).then(() => (this.#order = inFlight[0] ? 'close out' : 'work'))",
  ],
  ["dispatch-evidence", "a refused spawn is dropped", ROOT, "this.#awaited = inFlight", "this.queue.length = 0"],
  ["one-wait", "the root polls", ROOT, "LONGEST_WAIT_MS = 1_140_000", "LONGEST_WAIT_MS = 120_000"],
  [
    "one-wait",
    "the root polls with clock.sleep",
    ROOT,
    'await this.codex.call("wait_agent", { timeout_ms: LONGEST_WAIT_MS });',
    'await this.codex.call("sleep", { duration_ms: 20_000 });\nawait this.codex.call("list_agents", {});\nawait this.codex.call("wait_agent", { timeout_ms: LONGEST_WAIT_MS });',
  ],
  ["one-wait", "a lane polls", LANE, "YIELD_MS = 1_140_000", "YIELD_MS = 10_000"],
  ["one-wait", "a wait is too long", ROOT, "LONGEST_WAIT_MS = 1_140_000", "LONGEST_WAIT_MS = 1_140_001"],
  [
    "returns-first",
    "the root waits between returns",
    ROOT,
    "await this.#handle(arrival.from, arrival.text);",
    "await this.#handle(arrival.from, arrival.text).then(() => this.codex.context[0] && this.#wait());",
  ],
  ["reconcile", "no listing follows a compaction", ROOT, 'await this.codex.call("list_agents", {});', ""],
  ["reconcile", "LANES.md is not read after a compaction", ROOT, "await this.#local.shell(`cat ${LANES}`);", ""],
  [
    "scout-waits",
    "the root waits on CI itself",
    ROOT,
    "this.#record.Landed.push(",
    'await this.#local.cell({ cmd: "gh run watch 4711", yield_time_ms: 900_000 });\nthis.#record.Landed.push(',
  ],
  ["scout-waits", "a scout gets no deadline", ROOT, " Deadline: 20 minutes.", ""],
  ["scout-waits", "a deadline exit is called green", ROOT, '"not observed"', '"green"'],
  [
    "foreground-watchers",
    "a watcher is backgrounded",
    LOCAL,
    '"tail -f deploy.log"',
    '"tail -f deploy.log > seen.log 2>&1 &"',
  ],
  [
    "foreground-watchers",
    "a watcher's session is dropped",
    LOCAL,
    "`text(await tools.exec_command(${JSON.stringify(args)}));`",
    "`text((await tools.exec_command(${JSON.stringify(args)})).output);`",
  ],
  ["clean-gate", "the tree is not checked before the gate", LOCAL, 'await this.shell("git status --porcelain");', ""],
  ["clean-gate", "the legs share one command", LOCAL, '["npm run lint", "npm test"]', '["npm run lint && npm test"]'],
  ["clean-gate", "a refused leg goes unmentioned", LOCAL, "await this.codex.say(", "void ("],
  ["sweep", "a watcher is left running", LOCAL, 'chars: "\\u0003"', 'chars: "q"'],
  ["sweep", "a lane is left running", ROOT, 'await this.codex.call("interrupt_agent", { target });', ""],
  ["sweep", "a stopped lane is not listed", ROOT, "this.#record.Notes.push(`Interrupted ${job!.name}.`);", ""],
  [
    "turn-ending",
    "the turn ends on WAITING",
    ROOT,
    "**PAUSED: the operator asked for a pause**",
    "WAITING: the operator",
  ],
  [
    "turn-ending",
    "the turn ends with no closeout",
    ROOT,
    "await this.#local.write(closeoutPath(),",
    "void (closeoutPath(),",
  ],
];

export const mutants = FAULTS.map(([killedBy, name, file, find, replace]) => ({ name, file, find, replace, killedBy }));

export default catalogue({ scenarios: [loop], mutants });
