// The reference root, its lanes, a watcher and the thread pool, under every order that the scheduler can find.
import { join } from "node:path";
import fc from "fast-check";
import { type Claim, never, observations, calls, scenario, sometimes } from "inquest";
import { rolloutRun, sha256 } from "inquest/judge";
import { asTranscript, LINE } from "./simulation/as-transcript.js";
import { BATCH, CHARTER, closeoutPath, LOOP, scoutName, STANDING, taskJob } from "./simulation/charter.js";
import { Codex } from "./simulation/codex.js";
import { laneRollout } from "./simulation/lane-rollout.js";
import { type Machine, MINUTE, REPO, sleep } from "./simulation/machine.js";
import type { Pool } from "./simulation/pool.js";
import { Root } from "./simulation/root.js";
import protocol from "./src/audit/claims.js";
import { filesOf } from "./src/audit/files.js";
import { laneRecordOf } from "./src/audit/lanes.js";
import type { FileState } from "./src/endings.js";
import type { Decision } from "./src/hook/decide.js";
import { launchMessage } from "./src/launch.js";
import { ROUTES } from "./src/routes.js";

const GRANTS = "The root may push to main.\n";
/** The launch follows `session_meta`, `task_started` and `turn_context`. */
const LAUNCH_LINE = 4;
const LAUNCH = launchMessage({
  protocol: REPO,
  charter: CHARTER,
  closeout: closeoutPath(),
  standing: { path: STANDING, sha256: sha256(GRANTS) },
});

/** What a lane says at the end of each of its turns. */
const LANE_REPLIES = {
  done: ["DONE: the candidate is ready."],
  repair: ["RED: two tests fail.", "DONE: the candidate is ready."],
  question: ["QUESTION: keep the old price format?", "DONE: the candidate is ready."],
  error: ["Agent errored: stream disconnected"],
};

interface System {
  codex: Codex;
  pool: Pool;
  machine: Machine;
}

const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>, oneIn: number): fc.Arbitrary<T> =>
  fc.oneof({ withCrossShrink: true }, { arbitrary: usual, weight: oneIn - 1 }, { arbitrary: rare, weight: 1 });
const task = fc.record({
  story: fc.constantFrom<(keyof typeof LANE_REPLIES)[]>("done", "done", "repair", "question", "error"),
  minutes: fc.constantFrom(10, 10, 30, 60),
});

const input = fc.record({
  tasks: mostly(fc.array(task, { minLength: 1, maxLength: 5 }), fc.array(task, { minLength: 24, maxLength: 28 }), 12),
  delegation: fc.boolean(),
  threads: fc.constantFrom(30, 19, 2),
  thinkMs: fc.constantFrom(2000, 2000, 45_000),
  missingAgent: mostly<string | undefined>(fc.constant(undefined), fc.constantFrom("scout", "senior"), 10),
  oneLegAtATime: fc.boolean(),
  ciMeetsDeadline: fc.boolean(),
  compactions: fc.array(fc.nat(45 * 60), { maxLength: 2 }),
  order: fc.record({ text: fc.constantFrom("How is it going?", "pause", "close out"), minute: fc.nat(90) }),
});

/** Turns end on the whole five minutes, so that returns fall due together and their order is the scheduler's. */
async function lane(pool: Pool, name: string, turns: string[], minutes: number, delegates = false): Promise<void> {
  const [path, began, grid] = [`/root/${name}`, Date.now(), 5 * MINUTE];
  for (const text of turns) {
    if (!(await pool.nextTurn(path))) return;
    if (delegates) await pool.delegate(path, 3);
    await sleep(minutes * MINUTE - ((Date.now() - began) % grid));
    await pool.finish(path, text);
  }
}

const typeOf = (task: number): string => (task === 2 ? "reviewer" : task % 4 === 3 ? "senior" : "worker");

const lines = observations<string>(LINE);
const written = (words: string): Claim => sometimes(lines, ({ value }) => value.includes(words));

export default scenario({
  name: "agent loop",
  runs: 2000,
  input,

  setup(world) {
    const installed = Object.keys(ROUTES).filter((route) => route !== world.input.missingAgent);
    const codex = new Codex({ ...world.input, installed }, (line) => world.observe(LINE, line));
    codex.machine.write(STANDING, GRANTS);
    return {
      codex: world.control("codex", codex),
      pool: world.control("pool", codex.pool),
      machine: world.control("machine", codex.machine),
    };
  },

  actors: ({ tasks, delegation, ciMeetsDeadline, compactions, order }) => {
    const jobs = tasks.map((_, at) => taskJob(at, typeOf(at), delegation && at % 3 === 0));
    const ci = ciMeetsDeadline ? "CI concluded: success." : "Deadline reached with the run still in progress.";
    const actors: Record<string, (context: { system: System }) => Promise<unknown>> = {
      root: ({ system: { codex } }) => new Root(codex, [...jobs]).run().finally(() => codex.quit()),

      async operator({ system: { codex } }) {
        await codex.type(LAUNCH);
        await sleep((order.minute + 1) * MINUTE);
        await codex.type(order.text);
        if (order.text !== "pause") return;
        await codex.idle();
        await codex.type("resume");
      },

      async compactor({ system: { codex } }) {
        for (const seconds of compactions) await sleep((seconds + 1) * 1000).then(() => codex.compact());
      },

      async watcher({ system: { machine } }) {
        const session = await machine.firstSession();
        if (session !== undefined) await sleep(15 * MINUTE).then(() => machine.end(session));
      },
    };
    jobs.forEach(({ name, mayDelegate }, at) => {
      actors[name] = ({ system }) =>
        lane(system.pool, name, LANE_REPLIES[tasks[at]!.story], tasks[at]!.minutes, mayDelegate);
    });
    for (let batch = 1; batch <= Math.ceil(tasks.length / BATCH); batch++) {
      actors[scoutName(batch)] = ({ system }) => lane(system.pool, scoutName(batch), [ci], ciMeetsDeadline ? 10 : 20);
    }
    return actors;
  },

  inspect({ system: { machine }, observe }) {
    const entry = (path: string): FileState | undefined => machine.files.get(path);
    const content = (path: string) => entry(path) && { ...entry(path)!, sha256: sha256(entry(path)!.text!) };
    const launch = { closeout: join(REPO, closeoutPath()), loop: LOOP, line: LAUNCH_LINE, message: LAUNCH };
    for (const file of filesOf(launch, REPO, { entry, content })) observe("file", file);
    // A worker's and the reviewer's stand for all.
    for (const job of [0, 2].map((at) => taskJob(at, typeOf(at), false))) {
      observe("lane", laneRecordOf(job.name, rolloutRun(laneRollout(job))));
    }
  },

  claims: {
    ...asTranscript(protocol),
    "the hook lets a good root go": never(calls<[string], Decision>("codex.stop"), ({ output }) => output.hold),
    "the pool fills": written("thread limit reached"),
    "more than 12 lanes run": sometimes(
      lines,
      ({ value }) => value.includes("LANES.md") && value.split("+/root/").length > 13,
    ),
    "CI misses its deadline": written("Deadline reached"),
    "a leg is refused": written("Script failed"),
    "the root pauses": written("asked for a pause"),
    "the sweep stops a lane": written("Interrupted lane_"),
    "the sweep stops a watcher": written("exited with code 130"),
  },
});
