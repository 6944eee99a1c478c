/**
 * What one line of a Codex rollout means. The shapes follow `protocol`, `rollout` and `core/src/context` in
 * openai/codex. This file imports nothing, so that a Codex hook can load it at no cost.
 */

type Fields = Record<string, unknown>;

/** A line as Codex wrote it. */
export interface RolloutLine<Payload = Fields> {
  timestamp?: string;
  /** Its place in the thread's history, from 0. It goes on rising in a rollout that continues another. */
  ordinal?: number;
  type: string;
  payload: Payload;
}

/** A `session` line. Only the first in a file is its own: a fork repeats its parent's. */
export interface RolloutSession extends RolloutLine {
  /** Whether another agent started this thread. */
  child: boolean;
}

/** An `operator`, `assistant`, `context` or `hook-prompt` line. */
export interface RolloutMessage extends RolloutLine {
  text: string;
}

/** A `mail` line, or a `return`: the message with which another agent's turn ended. */
export interface RolloutMail extends RolloutMessage {
  from: string;
  /** The sender ended on an error. */
  failed: boolean;
  /** Some or all of the message is ciphertext, and is not in `text`. */
  encrypted: boolean;
}

export type RolloutEntry = { line: RolloutLine } & (
  | { kind: "session"; value: RolloutSession }
  | { kind: "operator" | "assistant" | "context" | "hook-prompt"; value: RolloutMessage }
  | { kind: "mail" | "return"; value: RolloutMail }
  | { kind: "call"; callId: string; tool: string; value: unknown }
  | { kind: "output"; callId: string; value: unknown }
  | { kind: "turn-start" | "turn-end" | "turn-aborted" | "compaction" | "other"; value: RolloutLine }
);

const TURN_BOUNDS = new Map<unknown, "turn-start" | "turn-end" | "turn-aborted">([
  ["task_started", "turn-start"],
  ["turn_started", "turn-start"],
  ["task_complete", "turn-end"],
  ["turn_complete", "turn-end"],
  ["turn_aborted", "turn-aborted"],
]);

/** How text starts that has the role `user` but that nobody typed: a tag, AGENTS.md, or a compaction's summary. */
const INJECTED = /^\s*(<[a-z][\w-]*[\s>]|# AGENTS\.md instructions|Another language model started to solve)/i;
const ENVELOPE = /^\s*Message Type: (\w+)\r?\n?(?:(?:Task name|Sender): .*\r?\n)*(?:Payload:\s*)?/;

const fields = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});
const string = (value: unknown): string => (typeof value === "string" ? value : "");
const isText = (part: unknown): boolean => typeof fields(part)["text"] === "string";

function partsOf(content: unknown): Fields[] {
  return Array.isArray(content) ? content.map(fields) : [{ text: content }];
}

function textOf(parts: Fields[]): string {
  return parts
    .filter(isText)
    .reduce((all, { text }) => (all === "" || all.endsWith("\n") ? `${all}${text}` : `${all}\n${text}`), "");
}

function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads one line of a rollout. It is `undefined` unless the line is a JSON object with a `type`. */
export function rolloutEntry(text: string): RolloutEntry | undefined {
  const parsed = fields(json(text));
  if (typeof parsed["type"] !== "string") return undefined;
  const line = parsed as unknown as RolloutLine;
  return understand(line, fields(line.payload)) ?? { kind: "other", line, value: line };
}

function understand(line: RolloutLine, payload: Fields): RolloutEntry | undefined {
  switch (line.type) {
    case "session_meta": {
      const child = "subagent" in fields(payload["source"]) || payload["thread_source"] === "subagent";
      return { kind: "session", line, value: { child, ...line } };
    }
    case "compacted":
      return { kind: "compaction", line, value: line };
    case "inter_agent_communication":
      return mail(line, payload);
    case "event_msg":
      return eventMessage(line, payload);
    case "response_item":
      return responseItem(line, payload);
    default:
      return undefined;
  }
}

function eventMessage(line: RolloutLine, payload: Fields): RolloutEntry | undefined {
  const bound = TURN_BOUNDS.get(payload["type"]);
  if (bound) return { kind: bound, line, value: line };
  const item = payload["type"] === "item_completed" ? fields(payload["item"]) : payload;
  const text = (): string => textOf(partsOf(item["content"] ?? item["message"]));
  switch (item["type"]) {
    case "user_message":
    case "UserMessage":
      return { kind: "operator", line, value: { text: text(), ...line } };
    case "agent_message":
    case "AgentMessage":
      return { kind: "assistant", line, value: { text: text(), ...line } };
    default:
      return undefined;
  }
}

function responseItem(line: RolloutLine, payload: Fields): RolloutEntry | undefined {
  const callId = string(payload["call_id"]);
  switch (payload["type"]) {
    case "message":
      return message(line, payload);
    case "agent_message":
      return mail(line, payload);
    case "function_call": {
      const given = payload["arguments"];
      const value = typeof given === "string" ? (json(given) ?? given) : given;
      return { kind: "call", line, callId, tool: toolOf(payload), value };
    }
    case "custom_tool_call":
      return { kind: "call", line, callId, tool: toolOf(payload), value: payload["input"] };
    case "function_call_output":
    case "custom_tool_call_output": {
      const output = payload["output"];
      const value = Array.isArray(output) && output.every(isText) ? textOf(output as Fields[]) : output;
      return { kind: "output", line, callId, value };
    }
    default:
      return undefined;
  }
}

/** Codex's own tools keep their name in any namespace. A server's `send_message` must not pass for one of them. */
function toolOf(payload: Fields): string {
  const namespace = string(payload["namespace"]);
  return `${namespace.startsWith("mcp") ? `${namespace}.` : ""}${string(payload["name"])}`;
}

function message(line: RolloutLine, payload: Fields): RolloutEntry {
  const parts = partsOf(payload["content"]);
  const text = textOf(parts);
  if (payload["role"] === "assistant") return { kind: "assistant", line, value: { text, ...line } };

  const marks = fields(payload["internal_chat_message_metadata_passthrough"])["content_item_kinds"];
  const isTyped = (part: Fields, at: number): boolean =>
    Array.isArray(marks) ? string(marks[at]).startsWith("user.") : !INJECTED.test(string(part["text"]));
  const typed = payload["role"] === "user" ? parts.filter(isTyped) : [];
  if (typed.length > 0) return { kind: "operator", line, value: { text: textOf(typed), ...line } };

  const notice = /^\s*<subagent_notification>([^]*)<\/subagent_notification>\s*$/.exec(text);
  if (notice) return notification(line, fields(json(notice[1]!)));
  return { kind: /^\s*<hook_prompt[\s>]/.test(text) ? "hook-prompt" : "context", line, value: { text, ...line } };
}

/** A return under the first multi-agent protocol. */
function notification(line: RolloutLine, notice: Fields): RolloutEntry {
  const status = fields(notice["status"]);
  const from = string(notice["agent_path"] ?? notice["agent_id"]);
  const text = string(status["completed"] ?? status["errored"] ?? notice["status"]);
  return { kind: "return", line, value: { from, text, failed: "errored" in status, encrypted: false, ...line } };
}

function mail(line: RolloutLine, payload: Fields): RolloutEntry {
  const parts = partsOf(payload["content"]);
  const whole = textOf(parts);
  const [envelope = "", type] = ENVELOPE.exec(whole) ?? [];
  const text = whole.slice(envelope.length);
  const failed = text.startsWith("Agent errored: ");
  const encrypted = [payload, ...parts].some((part) => string(part["encrypted_content"]) !== "");
  const value = { from: string(payload["author"]), text, failed, encrypted, ...line };
  return { kind: type === "FINAL_ANSWER" ? "return" : "mail", line, value };
}
