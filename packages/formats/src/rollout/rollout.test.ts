import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isBadInput, isGap } from "#evidence";
import { scratch } from "../../../../testing/project.js";
import { readHistory } from "../history.js";
import { rolloutRun } from "./format.js";
import { LineStore } from "./line-store.js";

const line = (type, payload, second = 0) =>
  JSON.stringify({ timestamp: new Date(second * 1000).toISOString(), type, payload });
const item = (payload, second = 0) => line("response_item", payload, second);
const message = (role, text, rest = {}) =>
  item({ type: "message", role, content: [{ type: "input_text", text }], ...rest });
const call = (call_id, name, args, second = 0) =>
  item({ type: "function_call", name, arguments: JSON.stringify(args), call_id }, second);
const output = (call_id, text, second = 0) => item({ type: "function_call_output", call_id, output: text }, second);
const SESSION = line("session_meta", { id: "s", cwd: "/srv", source: "cli" });
const names = (...lines) => rolloutRun(lines).events.map(({ name }) => name);
const read = (content) => readHistory(join(scratch({ "r.jsonl": content }), "r.jsonl"), { label: "r" });

test("a call and its output are one action, placed by their lines", () => {
  const { events } = rolloutRun([
    SESSION,
    call("a", "wait_agent", { timeout_ms: 5 }, 1),
    call("b", "list_agents", {}, 1),
    output("a", "done", 3),
  ]);
  expect(events.slice(1)).toMatchObject([
    {
      kind: "action",
      name: "wait_agent",
      actor: "root",
      input: { timeout_ms: 5 },
      output: "done",
      outcome: "ok",
      start: 2,
      end: 4,
      time: 1000,
      endTime: 3000,
      source: "rollout:2",
    },
    { name: "list_agents", outcome: "unknown", end: undefined },
  ]);
});

test("lines of unknown types, and outputs with no call, are kept whole", () => {
  const lines = [
    line("brand_new", { a: [1] }),
    line("event_msg", { type: "novel" }),
    output("x", "late"),
    '{"type":"bare"}',
  ];
  expect(names(...lines)).toEqual(["brand_new", "event_msg/novel", "response_item/function_call_output", "bare"]);
  expect(rolloutRun(lines).events.map(({ value }) => value)).toEqual(lines.map((each) => JSON.parse(each)));
});

test("a server's tool does not pass for Codex's own", () => {
  const named = (namespace) => item({ type: "function_call", namespace, name: "send_message", arguments: "{" });
  expect(names(named("collaboration"), named("mcp__chat"))).toEqual(["send_message", "mcp__chat.send_message"]);
});

describe("only typed text is the operator's", () => {
  const marked = (kind) => ({ internal_chat_message_metadata_passthrough: { content_item_kinds: [kind] } });
  test.each([
    ["operator", message("user", "go")],
    ["operator", message("user", "<task>go</task>", marked("user.text"))],
    ["operator", line("event_msg", { type: "user_message", message: "go" })],
    [
      "operator",
      line("event_msg", { type: "item_completed", item: { type: "UserMessage", content: [{ text: "go" }] } }),
    ],
    ["context", message("user", "go", marked("unknown"))],
    ["context", message("developer", "go")],
    ["context", message("user", "# AGENTS.md instructions\ngo")],
    ["context", message("user", "<user_shell_command>go</user_shell_command>")],
    ["context", message("user", "Another language model started to solve this problem. go")],
    ["hook-prompt", message("user", '<hook_prompt hook_run_id="stop:0">go</hook_prompt>')],
    ["compaction", line("compacted", { replacement_history: [JSON.parse(message("user", "go")).payload] })],
  ])("%s: %s", (name, text) => expect(names(text)).toEqual([name]));
});

test("a message that Codex wrote twice is one message, and one that was sent twice is two", () => {
  const twice = [message("user", "go"), line("event_msg", { type: "user_message", message: "go" })];
  expect(names(...twice, ...twice)).toEqual([
    "operator",
    "event_msg/user_message",
    "operator",
    "event_msg/user_message",
  ]);
});

test("a lane's return is read under both protocols", () => {
  const mail = (text) => item({ type: "agent_message", author: "/root/a", recipient: "/root", content: [{ text }] });
  const envelope = (type) => `Message Type: ${type}\nTask name: /root\nSender: /root/a\nPayload:\n`;
  const { events } = rolloutRun([
    mail(`${envelope("FINAL_ANSWER")}Agent errored: 500`),
    mail(`${envelope("MESSAGE")}halfway`),
    message(
      "user",
      '<subagent_notification>\n{"agent_path":"01","status":{"completed":"ok"}}\n</subagent_notification>',
    ),
  ]);
  expect(events).toMatchObject([
    { name: "return", actor: "/root/a", value: { text: "Agent errored: 500", failed: true } },
    { name: "mail", value: { text: "halfway" } },
    { name: "return", actor: "01", value: { text: "ok", failed: false } },
  ]);
});

test("a value nested past the limit leaves a gap in its place", () => {
  let { value } = rolloutRun([`{"type":"deep","payload":${"[".repeat(3000)}${"]".repeat(3000)}}`]).events[0];
  for (value = value.payload; Array.isArray(value);) value = value[0];
  expect(isGap(value)).toBe(true);
});

test("a bad line in the middle is named", () => {
  expect(() => read(`${SESSION}\n{"type":\n${SESSION}\n`)).toThrow(/r\.jsonl:2: not a line of a rollout/);
});

test("a file cut anywhere gives its whole lines and a gap, or is refused", () => {
  const lines = [
    SESSION,
    message("user", "café"),
    call("a", "exec_command", { cmd: "ls" }),
    message("assistant", "ok"),
  ];
  const bytes = Buffer.from(lines.join("\n"));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: bytes.length }), (length) => {
      const kept = bytes.subarray(0, length).toString().trimEnd().split("\n");
      const whole = kept.filter((each) => lines.includes(each)).length;
      let run;
      try {
        ({ run } = read(bytes.subarray(0, length)));
      } catch (error) {
        return isBadInput(error) && whole === 0;
      }
      return run.complete === (whole === kept.length) && run.events.length === kept.length;
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("values that are kept on disk read the same as those that are not", () => {
  const lines = [
    message("user", "“go”"),
    call("a", "exec", { n: 1 }),
    line("odd", [null]),
    output("a", "x".repeat(70_000)),
    output("z", ""),
  ];
  const values = (events) => events.map(({ name, value, input, output }) => ({ name, value, input, output }));
  const shelved = rolloutRun([line("padding", "p".repeat(5 * 2 ** 20)), ...lines]).events.slice(1);
  expect(Object.getOwnPropertyDescriptor(shelved[0], "value").get).toBeTypeOf("function");
  expect(values(structuredClone(shelved))).toEqual(values(rolloutRun(lines).events));
});

test("the store gives back each line, in any order", () => {
  const entries = fc.array(
    fc.tuple(fc.integer({ min: 1, max: 3 }), fc.constantFrom("", "ab", "“é😀” and some more words"), fc.nat(3000)),
    {
      size: "medium",
    },
  );
  fc.assert(
    fc.property(entries, (given) => {
      const store = new LineStore();
      let number = 0;
      const put = given.map(([step, text, times]) => [(number += step), text.repeat(times)]);
      for (const [at, text] of put) store.put(at, text);
      return [...put.toReversed(), ...put].every(([at, text]) => store.get(at) === text);
    }),
    { seed: 1, numRuns: 10 },
  );
});
