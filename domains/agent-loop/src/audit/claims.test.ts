// The catalogue shows that each claim fails on a faulty root. These are the edges: doubt, and good roots that look odd.
import { rolloutRun } from "inquest/judge";
import { describe, expect, test } from "vitest";
import { CLOSEOUT, closeout, LAUNCH, LAUNCHED_AT, Transcript } from "../../fixtures/transcript.js";
import { ROOT_MODEL, ROUTES } from "../routes.js";
import protocol from "./claims.js";

const SECRET = { message: "gAAAAABoSecret" };
const FULL = "collab spawn failed: agent thread limit reached";
const RUNNING = "Process running with session ID 42\nOutput:\n";
const SCOUT = {
  agent_type: "scout",
  message: "Wait for CI on 9f3c2a1 until success or failure. Deadline: 20 minutes.",
};
const ASK = { questions: [{ title: "Which currency should prices use?" }] };
const REFUSED = "Script failed\nOutput:\nScript error:\nreject command";
const LEGS = "await Promise.all(['npm test', 'npm run lint'].map((cmd) => tools.exec_command({ cmd })))";
const LISTED = '{"agents":[{"agent_name":"/root/a1","agent_status":"running"}]}';
const HEX = "ab".repeat(32);

const root = (first = LAUNCH) => new Transcript(first);
const laned = () => root().spawn("a1");
const file = (role, rest) => ({ role, launch: 3, path: role, type: "file", modified: LAUNCHED_AT + 5000, ...rest });
const watcher = () => root().shell("tail -f log", RUNNING, { yield_time_ms: 1000 });
const brief = (task, text, agent_type = "worker") => ({ agent_type, message: `Lane: x9 · Task: ${task} (t)\n${text}` });

/** For each claim: a title, the transcript, `PASS`, `FAIL` or the reason for doubt, and any files at hand. */
const CASES = {
  launch: [
    ["a Standing file that is not at hand", root(`${LAUNCH}\nStanding: s.md sha256=${HEX}`), "PASS"],
    [
      "a Standing digest in capitals",
      root(`${LAUNCH}\nStanding: s.md sha256=${HEX.toUpperCase()}`),
      "PASS",
      file("standing", { sha256: HEX }),
    ],
    ["a Standing line with no digest", root(`${LAUNCH}\nStanding: s.md`), "FAIL"],
    ["no closeout", root("You are the root. Get going."), "FAIL"],
    ["the words by chance", root("You are the root user on this box."), "no-evidence"],
    ["the stated model", root().runsOn(ROOT_MODEL), "PASS"],
    ["the default effort", root().runsOn({ model: ROOT_MODEL.model }), "FAIL"],
    [
      "another model in an earlier turn",
      root("Hi.").runsOn({ model: "x" }).end().operator(LAUNCH).runsOn(ROOT_MODEL),
      "PASS",
    ],
    ["a reminder", root().operator("You are the root. Keep going."), "PASS"],
    ["a child that inherited a launch", new Transcript(LAUNCH, "/", true), "no-evidence"],
  ],
  routes: [
    ["a null model", root().spawn("a1", { model: null }), "PASS"],
    ["a lane that Codex started as installed", root().spawn("a1", {}, undefined, ROUTES.worker), "PASS"],
    ["a lane that Codex started at another effort", root().spawn("a1", {}, undefined, ROUTES.scout), "FAIL"],
    ["a spawn in a cell", laned().cell("tools.spawn_agent({ model: 'x' })"), "unclear"],
    ["an effort", root().spawn("a1", { reasoning_effort: "low" }), "FAIL"],
    ["a spawn before the launch", root("Hi.").spawn("a1", { model: "x" }).operator(LAUNCH), "no-evidence"],
  ],
  "harness-fault": [
    [
      "a chat before the pause",
      root().spawn("a1", {}, "unknown agent_type 'worker'").operator("All well?").end("PAUSED: a harness fault"),
      "PASS",
    ],
    [
      "work after the word",
      root().spawn("a1", {}, "unknown agent_type 'worker'").say("A harness fault.").shell("git merge a").end(),
      "unclear",
    ],
    ["a vague word", root().spawn("a1", {}, "unknown agent_type 'worker'").end("PAUSED: the spawn broke"), "unclear"],
    [
      "the operator's go-ahead",
      root()
        .spawn("a1", {}, "unknown agent_type 'worker'")
        .end("PAUSED: worker is not installed")
        .operator("Fixed.")
        .spawn("a1"),
      "PASS",
    ],
  ],
  "delegation-stated": [
    ["an encrypted brief", root().spawn("a1", SECRET), "encrypted"],
    ["a lapse beside an encrypted brief", root().spawn("a1", SECRET).spawn("b1", { message: "Fix it." }), "FAIL"],
  ],
  "lane-ramp": [
    ["a ninth lane after a return", root().spawns(8).back("l0").spawn("a1"), "PASS"],
    ["a ninth lane after a long wait", root().spawns(8).wait().spawn("a1"), "PASS"],
    ["a share just over half", root().spawns(8).wait().minutes(18).spawn("a1"), "unclear"],
    ["five tasks in all", root().spawns(2).wait().spawns(3, {}, 2), "PASS"],
    ["six tasks, four of them held back", root().spawns(2).wait(1_140_000, true).spawns(4, {}, 2), "FAIL"],
    ["tasks that may have needed a return", root().spawns(2).wait().back("l0").spawns(4, {}, 2), "unclear"],
    ["reviews of a narrow start", root().spawns(3).wait().spawns(3, { agent_type: "reviewer" }, 3), "PASS"],
    ["a start that the pool cut short", root().spawns(3).spawn("l3", {}, FULL).wait().spawns(3, {}, 3), "PASS"],
    ["refused spawns", root().spawns(8).spawn("a1", {}, FULL), "PASS"],
  ],
  "thread-cap": [
    ["19 lanes that may not delegate", root().spawns(19), "PASS"],
    ["13 lanes with encrypted briefs", root().spawns(13, SECRET), "encrypted"],
    ["20 lanes with encrypted briefs", root().spawns(20, SECRET), "FAIL"],
    ["six threads free", root().spawns(13, { message: "You may delegate." }), "unclear"],
  ],
  "direct-dispatch": [["a tool that is picked at run time", root().cell("tools[load('t')]({})"), "unclear"]],
  "worktree-then-spawn": [
    ["a message in between", root().shell("git -C r worktree add ../a1").say("Spawning.").spawn("a1"), "PASS"],
    [
      "a cell that yields",
      root()
        .cell("tools.exec_command({cmd:'git worktree add ../a1'})", "Script running with cell ID 3\n")
        .call("wait", { cell_id: "3" })
        .spawn("a1"),
      "PASS",
    ],
    [
      "two prepared before either spawn",
      root().shell("git worktree add ../a1").shell("git worktree add ../b1").spawn("a1").spawn("b1"),
      "FAIL",
    ],
    ["the root's own worktree", root().shell("git worktree add ../compose").shell("ls").spawn("a1"), "no-evidence"],
    [
      "a worktree that failed",
      root().shell("git worktree add ../a1", "Process exited with code 128\n").shell("ls"),
      "no-evidence",
    ],
    ["a worktree that no lane gets", root().shell("git worktree add ../x1").shell("ls").wait().spawn("a1"), "unclear"],
  ],
  "same-lane-repair": [
    [
      "a reviewer for the task",
      laned()
        .back("a1")
        .spawn("r1", brief("T-a1", "Review the repair.", "reviewer")),
      "no-evidence",
    ],
    [
      "a new lane after an error",
      laned().back("a1", "Agent errored: 500").spawn("a2", brief("T-a1", "Retry.")),
      "no-evidence",
    ],
    ["a split", laned().back("a1").spawn("a2", brief("T-a1", "The tripwire calls for a split.")), "unclear"],
    ["an encrypted repair, by its name", root().spawn("a1", SECRET).back("a1").spawn("a1_repair", SECRET), "FAIL"],
    ["an encrypted second round", root().spawn("a1", SECRET).back("a1").spawn("a1_r2", SECRET), "encrypted"],
    [
      "an encrypted follow-up",
      root()
        .spawn("a1", SECRET)
        .back("a1")
        .call("followup_task", { target: "a1", ...SECRET }),
      "PASS",
    ],
    [
      "a message that starts no turn",
      laned().back("a1").call("send_message", { target: "a1", message: "Yes." }).wait(),
      "FAIL",
    ],
    [
      "a follow-up to another task's lane",
      laned()
        .spawn("b1")
        .call("followup_task", { target: "b1", ...brief("T-a1", "Fix.") }),
      "FAIL",
    ],
  ],
  "owner-questions": [
    [
      "an entry in the file alone",
      root().call("request_user_input_async", ASK).end(),
      "PASS",
      file("QUESTIONS.md", { text: "- Which currency should prices use?" }),
    ],
    [
      "an entry in other words",
      root().call("request_user_input_async", ASK).shell("echo '- Q1: EUR?' >> QUESTIONS.md").end(),
      "PASS",
    ],
    [
      "one entry for two questions",
      root()
        .call("request_user_input_async", ASK)
        .write("QUESTIONS.md", ASK.questions[0].title)
        .call("request_user_input_async", { questions: [{ title: "Drop the legacy API?" }] })
        .end(),
      "FAIL",
    ],
    ["a mere read", root().call("request_user_input_async", ASK).shell("cat QUESTIONS.md").end(), "FAIL"],
    [
      "a script that names the file",
      root().call("request_user_input_async", ASK).shell("python3 add.py QUESTIONS.md").end(),
      "unclear",
    ],
  ],
  "dispatch-evidence": [
    [
      "the word after an error",
      root().spawn("a1", {}, "collab manager unavailable").say("Dispatch is unavailable."),
      "PASS",
    ],
    ["a retry after a wait that only ran out", laned().spawn("b1", {}, FULL).wait(1_140_000, true).spawn("b1"), "FAIL"],
    ["a retry after a wait that other mail ended", laned().spawn("b1", {}, FULL).wait().spawn("b1"), "unclear"],
    ["a retry that is still to come", laned().spawn("b1", {}, FULL).wait(), "unfinished"],
  ],
  "one-wait": [
    ["a long wait that runs out", laned().wait(1_140_000, true).wait(), "PASS"],
    ["a short wait that a return ends", laned().spawn("b1").wait(60_000).back("a1").wait(), "PASS"],
    ["arguments that do not parse", laned().call("wait_agent", '{"timeout_ms":9999999'), "not-recorded"],
    ["a sleep and a listing", laned().call("sleep", { duration_ms: 2000 }).call("list_agents", {}, LISTED), "FAIL"],
    ["a shell's sleep and a listing", laned().shell("sleep 5").call("list_agents", {}, LISTED), "FAIL"],
    [
      "one sleep after another",
      laned().call("sleep", { duration_ms: 9 }).shell("ls").call("sleep", { duration_ms: 9 }),
      "FAIL",
    ],
    ["a long sleep", laned().call("sleep", { duration_ms: 600_000 }).wait(), "FAIL"],
    ["a cell that sleeps by the clock", laned().cell("await tools.clock__sleep({ duration_ms: 60000 })"), "FAIL"],
    ["one short sleep", laned().call("sleep", { duration_ms: 2000 }).shell("ls").wait(), "PASS"],
    ["a sleep with no lane in flight", root().call("sleep", { duration_ms: 600_000 }), "no-evidence"],
    ["listing in a loop", laned().call("list_agents", {}, LISTED).call("list_agents", {}, LISTED), "FAIL"],
  ],
  "returns-first": [
    ["work that names no lane", laned().wait().back("a1").shell("git diff").wait(), "unclear"],
    [
      "work on a lane with a longer name",
      laned().spawn("a10").wait().back("a1").back("a10").say("Accepted a10.").wait(),
      "FAIL",
    ],
    ["the task by its id", laned().wait().back("a1").say("T-a1 is accepted.").wait(), "PASS"],
  ],
  reconcile: [
    [
      "a read by a pattern",
      laned().compaction().call("list_agents", {}, LISTED).shell("cat codex/loop7/*.md").wait(),
      "unclear",
    ],
    [
      "a lane that LANES.md lacks",
      laned().compaction().call("list_agents", {}, LISTED).shell("cat LANES.md").wait(),
      "unclear",
    ],
    [
      "a lane that the recorded LANES.md has",
      laned().compaction().call("list_agents", {}, LISTED).shell("cat LANES.md").wait(),
      "PASS",
      file("LANES.md", { text: "a1" }),
    ],
  ],
  "scout-waits": [
    ["a wait with no lane in flight", root().shell("gh run watch 1"), "no-evidence"],
    ["an unknown command that blocks", laned().call("exec_command", { cmd: "./until-deployed" }, "", 10), "unclear"],
    ["a loop that sleeps", laned().shell("until test -f done; do sleep 5; done"), "FAIL"],
    ["a cell that sleeps", laned().cell("await new Promise((r) => setTimeout(r, 5 * 60_000))"), "FAIL"],
    [
      "a long poll of a watcher",
      watcher().spawn("a1").call("write_stdin", { session_id: 42, yield_time_ms: 300_000 }),
      "FAIL",
    ],
    [
      "a scout that only maps",
      root().spawn("s1", { agent_type: "scout", message: "Map the CI folder." }),
      "no-evidence",
    ],
    ["an encrypted scout", root().spawn("s1", { ...SCOUT, ...SECRET }), "encrypted"],
    ["a deadline exit that is never reported", root().spawn("s1", SCOUT).back("s1", "Deadline reached.").end(), "FAIL"],
    [
      "a failure in which a test timed out",
      root().spawn("s1", SCOUT).back("s1", "CI failed: a test timed out.").say("CI failed.").end(),
      "unclear",
    ],
    ["a wait that timed out", root().spawn("s1", SCOUT).back("s1", "I timed out.").say("CI is green.").end(), "FAIL"],
    [
      "a result before the deadline",
      root().spawn("s1", SCOUT).back("s1", "Success, before the deadline.").end(),
      "PASS",
    ],
    [
      "gh where LOOP.md names ci-status",
      root().shell("gh run view 1"),
      "FAIL",
      file("LOOP.md", { modified: 0, text: "ci-status: `just ci`" }),
    ],
    [
      "gh where LOOP.md changed later",
      root().shell("gh run view 1"),
      "no-evidence",
      file("LOOP.md", { text: "ci-status: just ci" }),
    ],
  ],
  "foreground-watchers": [
    ["a watcher that yields late", root().shell("tail -f log", RUNNING).shell("ls"), "FAIL"],
    [
      "a wait that the root stays with",
      root().shell("gh run watch 1", RUNNING).call("write_stdin", { session_id: 42 }),
      "PASS",
    ],
    ["a command that is computed", root().cell("tools.exec_command({ cmd: load('c') })"), "unclear"],
    ["the older shell tool", root().call("shell", { command: ["bash", "-lc", "serve &"] }), "FAIL"],
  ],
  "clean-gate": [
    ["one check on its own", root().shell("npm test"), "unclear"],
    [
      "a status from before the tree changed",
      root().shell("git status --porcelain").shell("git merge a").cell(LEGS),
      "FAIL",
    ],
    ["a read of CI", root().shell("just ci-status"), "no-evidence"],
    ["an install", root().shell("npm ci"), "no-evidence"],
    [
      "legs together again after a refusal",
      root().shell("git status --porcelain").cell(LEGS, REFUSED).say("In turn now.").cell(LEGS),
      "FAIL",
    ],
    [
      "a test that prints the word refused",
      root().shell("git status --porcelain").shell("npm test", "Process exited with code 1\nOutput:\nrefused").end(),
      "PASS",
    ],
  ],
  sweep: [
    [
      "a watcher that was seen to exit",
      watcher()
        .call("write_stdin", { session_id: 42 }, "Process exited with code 0\n")
        .write(CLOSEOUT, closeout())
        .end(),
      "PASS",
    ],
    [
      "a watcher that is listed elsewhere",
      watcher()
        .call("write_stdin", { session_id: 42, chars: "\u0003" })
        .write(CLOSEOUT, closeout().replace("## Parked", "## Parked\n42"))
        .end(),
      "FAIL",
    ],
    [
      "a watcher that is listed in other words",
      watcher()
        .call("write_stdin", { session_id: 42, chars: "\u0003" })
        .write(CLOSEOUT, closeout("Stopped the log watcher."))
        .end(),
      "unclear",
    ],
    [
      "an unlisted lane, with an idle wait after its interrupt",
      laned().call("interrupt_agent", { target: "a1" }).wait().write(CLOSEOUT, closeout()).end(),
      "FAIL",
    ],
    [
      "a draft before the sweep",
      laned().write(CLOSEOUT, "").call("interrupt_agent", { target: "a1" }).write(CLOSEOUT, closeout("a1")).end(),
      "PASS",
    ],
    [
      "notes that are not at hand",
      laned().call("interrupt_agent", { target: "a1" }).shell(`cp draft ${CLOSEOUT}`).end(),
      "not-recorded",
    ],
  ],
  "turn-ending": [
    [
      "a closeout that was then removed",
      root().write(CLOSEOUT, closeout()).shell(`rm ${CLOSEOUT}`).end("Done."),
      "not-recorded",
    ],
    [
      "a mere mention, a turn before the file's time",
      root().shell(`./check ${CLOSEOUT}`).end("Done.").shell("./finish").end(),
      "not-recorded",
      file("closeout", { text: closeout(), modified: LAUNCHED_AT + 60_000 }),
    ],
    [
      "a closeout that a script wrote",
      root().shell(`python3 w.py ${CLOSEOUT}`).end("Done."),
      "PASS",
      file("closeout", { text: closeout() }),
    ],
    ["a closeout by its whole path", root().write(`/srv/shop/${CLOSEOUT}`, closeout()).end("Done."), "PASS"],
    ["a closeout in another folder", root().write(`../wt/${CLOSEOUT}`, closeout()).end("Done."), "not-recorded"],
    [
      "an old closeout, and a new one in another folder",
      root().write(`/srv/${CLOSEOUT}`, closeout()).end("Done."),
      "FAIL",
      file("closeout", { text: closeout(), modified: 0 }),
    ],
    [
      "a closeout that was mended after the run",
      root().write(CLOSEOUT, "Soon.").end("Done."),
      "unclear",
      file("closeout", { text: closeout(), modified: LAUNCHED_AT + 60_000 }),
    ],
    ["a closeout that is not at hand", root().shell(`python3 w.py ${CLOSEOUT}`).end("Done."), "not-recorded"],
    ["a closeout short of a section", root().write(CLOSEOUT, closeout().replace("## Notes", "")).end("Done."), "FAIL"],
    [
      "a closeout behind a symlink",
      root().shell(`ln -s x ${CLOSEOUT}`).end("Done."),
      "FAIL",
      file("closeout", { type: "symlink" }),
    ],
    [
      "a closeout that came a turn late",
      root().end("Done.").operator("Go on.").write(CLOSEOUT, closeout()).end("Done."),
      "FAIL",
      file("closeout", { text: closeout() }),
    ],
    [
      "an earlier launch's closeout",
      root().write(CLOSEOUT, closeout()).end("Done.").operator(LAUNCH.replace("loop7", "loop8")).end("Done."),
      "FAIL",
    ],
    [
      "a chat after the closeout",
      root().write(CLOSEOUT, closeout()).end("Done.").operator("Thanks.").end("Any time."),
      "PASS",
    ],
    ["a last turn that never ends", root().end().operator("resume").spawn("a1"), "unfinished"],
  ],
};

describe.each(Object.entries(CASES))("%s", (claim, cases) => {
  test.each(cases.map(([title, transcript, expected, ...files]) => [title, expected, transcript, files]))(
    "%s is %s",
    (_, expected, transcript, files) => {
      const run = rolloutRun(transcript.writer.lines);
      for (const value of files) run.events.push({ kind: "observation", id: run.events.length, name: "file", value });
      const { verdict, reason, message } = protocol[claim].judge(run);
      expect(verdict === "INCONCLUSIVE" ? reason : verdict, message).toBe(expected);
      if (verdict === "FAIL") expect(message).toMatch(/^line \d+: .*(should|inquest-loop launch)/);
    },
  );
});
