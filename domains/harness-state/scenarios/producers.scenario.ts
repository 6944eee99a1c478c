/** What Claude Code's, pi's and Codex's events make of a seat. */
import fc from "fast-check";
import { type Claim, never, scenario, type Scenario, sometimes } from "inquest";
import {
  asExpected,
  check,
  eachWrite,
  landed,
  launch,
  LIVE_PID,
  machine,
  MINUTE,
  SECOND,
} from "../simulation/machine.js";
import { observe } from "../simulation/observer.js";
import { Pipe } from "../simulation/pipe.js";
import { pause } from "../src/pause.js";
import { standsWithoutEvents, takeHook } from "../src/producers/claude.js";
import { Publisher } from "../src/producers/publisher.js";
import { publish } from "../src/record/write.js";

/** An event with no reading moves nothing. */
const HOOKS: [event: Record<string, unknown>, reads?: string][] = [
  [{ hook_event_name: "UserPromptSubmit" }, "active"],
  [{ hook_event_name: "PreToolUse", tool_name: "Bash" }, "active"],
  [{ hook_event_name: "PostToolUse", tool_name: "Bash" }, "active"],
  [{ hook_event_name: "PermissionRequest", tool_name: "Bash" }, "active permission"],
  [{ hook_event_name: "PermissionRequest", tool_name: "AskUserQuestion" }, "active question"],
  [{ hook_event_name: "Stop" }, "idle"],
  [{ hook_event_name: "StopFailure" }, "idle"],
  [{ hook_event_name: "SessionStart", source: "clear" }, "idle"],
  [{ hook_event_name: "SessionStart", source: "compact" }],
  [{ hook_event_name: "Notification", notification_type: "auth_success" }],
  [{ hook_event_name: "Notification", notification_type: "idle_prompt" }, "idle"],
  [{ hook_event_name: "Interrupt", reason: "stop" }, "idle"],
  [{ hook_event_name: "PostToolUseFailure", tool_name: "Bash" }, "active"],
  [{ hook_event_name: "PostToolUseFailure", tool_name: "Bash", is_interrupt: true }, "idle"],
  [{ hook_event_name: "PermissionDenied", tool_name: "Bash" }, "active"],
  [{ hook_event_name: "Elicitation" }, "active question"],
  [{ hook_event_name: "ElicitationResult" }, "active"],
  [{ hook_event_name: "SessionEnd", reason: "clear" }, "idle"],
  [{ hook_event_name: "SessionEnd", reason: "prompt_input_exit" }, "ended"],
];

export const claude = scenario({
  name: "Claude Code's hooks",
  input: fc.array(fc.record({ hook: fc.nat(HOOKS.length - 1), subagent: fc.boolean() }), { minLength: 2 }),
  runs: 100,

  async setup(world) {
    const { seat } = machine(world);
    const owner = await launch(seat, "wrapper", "claude");
    return { seat, owner };
  },

  actors: {
    async claude(context) {
      const { seat, owner } = context.system;
      let expected = "active permission";
      await takeHook(seat, HOOKS[3]![0], owner);
      for (const { hook, subagent } of context.input) {
        const [event, reads] = HOOKS[hook]!;
        await takeHook(seat, { session_id: "s", ...event, ...(subagent && { agent_id: "a5c6" }) }, owner);
        const prompts = reads?.startsWith("active ");
        if (!subagent || prompts) expected = reads ?? expected;
        const after = subagent ? (prompts ? "a subagent's prompt" : "a subagent") : "the main agent";
        await check(context, seat, { after, expected });
      }
    },
  },

  claims: {
    "each hook gives its state": asExpected("the main agent"),
    "a subagent's prompt blocks the seat": asExpected("a subagent's prompt"),
    "a subagent's other events move nothing": asExpected("a subagent"),
  },
});

export const silence = scenario({
  name: "Claude Code falls silent",
  runs: 3,

  async setup(world) {
    const { seat } = machine(world);
    return { seat, owner: await launch(seat, "wrapper", "claude") };
  },

  actors: {
    async claude(context) {
      const { seat, owner } = context.system;
      const publisher = new Publisher(seat, owner);
      publisher.vouch(standsWithoutEvents);
      for (const [hook_event_name, after, expected] of [
        ["Stop", "a wait", "idle"],
        ["PermissionRequest", "a wait", "active permission"],
        ["UserPromptSubmit", "work", "unknown stale"],
      ] as const) {
        await takeHook(seat, { hook_event_name }, owner);
        await pause(16 * MINUTE);
        await check(context, seat, { after, expected });
      }
      publisher.close();
    },
  },

  claims: {
    "rest and a prompt stay fresh": asExpected("a wait"),
    "work that sends no events goes stale": asExpected("work"),
  },
});

export const unwrapped = scenario({
  name: "a session with no wrapper",
  input: fc.constantFrom(0, 20 * MINUTE),
  runs: 200,

  setup: (world) => machine(world),

  actors: {
    async wrapper({ system: { seat, fs } }) {
      await fs.mkdir("ann", { recursive: true });
      await fs.writeFile("ann/wrapper.pid", `${LIVE_PID}\n`);
      await publish(seat, await launch(seat, "wrapper", "claude"), { state: "active" });
    },
    // After twenty minutes the wrapper's record is stale, though the wrapper lives.
    async stray({ system: { seat }, input }) {
      if (input > 0) await pause(input);
      await takeHook(seat, { hook_event_name: "SessionStart", session_id: "stray" });
      await takeHook(seat, { hook_event_name: "Stop", session_id: "stray" });
    },
  },

  claims: {
    "SessionStart never takes a seat from a live wrapper": eachWrite(
      (record, before) => before.incarnation !== "wrapper" || record.incarnation === "wrapper",
    ),
    "SessionStart takes a free seat": sometimes(landed, ({ value }) => value.state === "idle"),
  },
});

/** A message, and what the seat then reads. After one that is `withheld`, nothing is written until the seat is stale. */
type Step = [name: string, message: object, reads: string];

const WITHHELD = "withheld";

function conversation(name: string, harness: "pi" | "codex", steps: Step[], claims: Record<string, Claim>): Scenario {
  return scenario({
    name,
    runs: 3,

    async setup(world) {
      const system = { ...machine(world), stream: new Pipe() };
      await observe(world, system.seat, { harness, stream: system.stream });
      return system;
    },

    actors: {
      async provider(context) {
        for (const [step, message, reads] of steps) {
          context.system.stream.writeLine(message);
          await pause(reads === WITHHELD ? 15 * MINUTE : SECOND);
          await check(context, context.system.seat, {
            after: step,
            expected: reads === WITHHELD ? "unknown stale" : reads,
          });
        }
      },
    },

    claims: { ...claims, "unknown is never stored": never(landed, ({ value }) => value.state === "unknown") },
  });
}

export const pi = conversation(
  "pi's channel",
  "pi",
  [
    ["edge", { type: "session_start", idle: true }, "idle"],
    ["edge", { type: "agent_start" }, "active"],
    ["agent_end", { type: "agent_end", messages: [] }, "active"],
    ["edge", { type: "agent_start" }, "active"],
    ["agent_end", { type: "agent_end", messages: [] }, "active"],
    ["edge", { type: "agent_settled", aborted: false }, "idle"],
    ["edge", { type: "message_update" }, "idle"],
    ["prompt", { type: "ui_prompt_start", kind: "select", idle: true }, "active question"],
    ["prompt", { type: "ui_prompt_end", kind: "select", idle: true }, "idle"],
    ["edge", { type: "agent_start" }, "active"],
    ["prompt", { type: "ui_prompt_start", kind: "select", idle: false }, "active permission"],
    ["prompt", { type: "ui_prompt_end", kind: "select", idle: false }, "active"],
    ["prompt", { type: "ui_prompt_start", kind: "input", idle: false }, "active question"],
    ["prompt", { type: "agent_settled" }, "active question"],
    ["prompt", { type: "ui_prompt_end", kind: "input", idle: true }, "idle"],
  ],
  {
    "a run is active until it has settled": asExpected("edge"),
    "agent_end is not idle": asExpected("agent_end"),
    "a prompt blocks the seat while it is open": asExpected("prompt"),
  },
);

const notify = (method: string, params: object, threadId = "main"): object => ({
  method,
  params: { threadId, ...params },
});
const status = (type: string, ...activeFlags: string[]): object =>
  notify("thread/status/changed", { status: { type, activeFlags } });
const turn = (edge: string, id: string): object => notify(`turn/${edge}`, { turn: { id } });
const item = (edge: string, type: string, more?: object): object => notify(`item/${edge}`, { item: { type, ...more } });
const second = (type: string): object =>
  notify("thread/status/changed", { status: { type, activeFlags: [] } }, "second");

const CODEX: Step[] = [
  ["AwaitingStatus", { id: 0, result: { userAgent: "codex" } }, WITHHELD],
  ["Idle", { id: 1, result: { thread: { id: "main", status: { type: "idle" } } } }, "idle"],
  ["ActiveWithoutTurn", status("active"), "active"],
  ["Active", turn("started", "1"), "active"],
  ["WaitingOnApproval", status("active", "waitingOnApproval"), "active permission"],
  ["WaitingOnUserInput", status("active", "waitingOnUserInput"), "active question"],
  ["Active", status("active"), "active"],
  ["Review", item("started", "enteredReviewMode"), "active"],
  ["Active", item("completed", "exitedReviewMode"), "active"],
  ["Compaction", item("started", "contextCompaction"), "active"],
  ["Idle", turn("completed", "1"), "idle"],
  ["Active", turn("started", "2"), "active"],
  ["ConflictingTurn", turn("started", "3"), "active"],
  ["ConflictingTurn", turn("completed", "3"), "active"],
  ["Idle", status("idle"), "idle"],
  ["a second thread works", second("active"), "active"],
  ["the first thread rests", status("idle"), "active"],
  ["the second is unloaded", second("notLoaded"), "idle"],
  ["NotLoaded", status("notLoaded"), WITHHELD],
  ["Idle", { id: 2, result: { thread: { id: "main", status: { type: "idle" } } } }, "idle"],
  ["an unknown status", status("hibernating"), WITHHELD],
  ["ActiveWithoutTurn", status("active"), "active"],
  ["an unknown flag", status("active", "waitingOnPayment"), WITHHELD],
  ["Idle", status("idle"), "idle"],
  ["SystemError", status("systemError"), WITHHELD],
  ["TerminalError", turn("completed", "4"), "ended"],
  ["Active", turn("started", "5"), "active"],
  ["a question", item("completed", "agentMessage", { questions: [{ title: "Which?" }] }), "active question"],
  ["a question", turn("completed", "5"), "active question"],
  ["a question", item("completed", "userMessage"), "idle"],
  ["a lane", second("active"), "active"],
  ["a lane", second("systemError"), "idle"],
  ["a lane", notify("turn/completed", { turn: { id: "6" } }, "second"), "idle"],
];

const named = (withheld: boolean): string[] =>
  CODEX.filter(([, , reads]) => (reads === WITHHELD) === withheld).map(([name]) => name);

export const codex = conversation("Codex's control stream", "codex", CODEX, {
  "each state that proves something is published": asExpected(...named(false)),
  "a state that proves nothing is left to go stale": asExpected(...named(true)),
  "an asynchronous question blocks the seat until the user speaks": asExpected("a question"),
  "a lane's failure does not end the seat": asExpected("a lane"),
});
