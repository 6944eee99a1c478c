import type { Model } from "../src/routes.js";

const threadOf = (path: string): string => path.replaceAll("/", "-");

/** Writes the lines of a rollout in Codex's shapes. */
export class RolloutWriter {
  readonly lines: string[] = [];
  #calls = 0;
  #turns = 0;

  /** `now` is in milliseconds since 1970. */
  constructor(
    private readonly now: () => number,
    private readonly written: (line: string) => void = () => undefined,
  ) {}

  line(type: string, payload: object): void {
    const line = JSON.stringify({ timestamp: new Date(this.now()).toISOString(), type, payload });
    this.lines.push(line);
    this.written(line);
  }

  session(cwd: string, isChild = false): void {
    const source = isChild ? { subagent: { thread_spawn: { parent_thread_id: "parent", depth: 1 } } } : "cli";
    this.line("session_meta", { id: "simulated", cwd, cli_version: "0.177.3", source });
  }

  laneSession(cwd: string, agent_path: string, agent_role: string, parent_thread_id = "simulated"): void {
    const source = { subagent: { thread_spawn: { parent_thread_id, agent_path, agent_role } } };
    this.line("session_meta", { id: threadOf(agent_path), cwd, source, agent_path, agent_role });
  }

  /** The start of the rollout that an edit or a fork begins. */
  continuation(cwd: string, thread_id: string, end_ordinal_exclusive: number): void {
    this.line("session_meta", { id: "continued", cwd, history_base: { thread_id, end_ordinal_exclusive } });
  }

  turnContext({ model, effort }: Partial<Model>, sandbox = "workspace-write"): void {
    this.line("turn_context", { model, effort, sandbox_policy: { type: sandbox } });
  }

  /** It comes between a spawn and its output. */
  laneStarted(agent_path: string, { model, effort }: Model): void {
    const lane = { agent_path, agent_thread_id: threadOf(agent_path), model, reasoning_effort: effort };
    this.line("event_msg", { type: "item_completed", item: { type: "SubAgentActivity", kind: "started", ...lane } });
  }

  turnStart(): void {
    this.line("event_msg", { type: "task_started", turn_id: `turn-${++this.#turns}` });
  }

  turnEnd(last_agent_message: string | null): void {
    this.line("event_msg", { type: "task_complete", turn_id: `turn-${this.#turns}`, last_agent_message });
  }

  operator(text: string): void {
    this.#message("user", text);
    this.line("event_msg", { type: "user_message", message: text });
  }

  assistant(text: string): void {
    this.#message("assistant", text);
  }

  hookPrompt(text: string): void {
    this.#message("user", `<hook_prompt hook_run_id="stop:0">${text}</hook_prompt>`);
  }

  /** Writes a call, and returns the function that writes its output. Text makes it a custom tool's call. */
  call(name: string, input: object | string): (output: string) => void {
    const call_id = `call_${++this.#calls}`;
    const [type, given] =
      typeof input === "string"
        ? ["custom_tool_call", { input }]
        : ["function_call", { arguments: JSON.stringify(input) }];
    this.line("response_item", { type, name, ...given, call_id });
    return (output) => this.line("response_item", { type: `${type}_output`, call_id, output });
  }

  laneReturn(author: string, payload: string): void {
    const text = `Message Type: FINAL_ANSWER\nTask name: /root\nSender: ${author}\nPayload:\n${payload}`;
    const content = [{ type: "input_text", text }];
    this.line("response_item", { type: "agent_message", author, recipient: "/root", content });
  }

  /** A compaction repeats what the operator has said. */
  compaction(repeated: readonly string[] = []): void {
    const replacement_history = repeated.map((text) => ({
      type: "message",
      role: "user",
      content: [{ type: "input_text", text }],
    }));
    this.line("compacted", { message: "", replacement_history });
  }

  #message(role: string, text: string): void {
    const content = [{ type: role === "user" ? "input_text" : "output_text", text }];
    this.line("response_item", { type: "message", role, content });
  }
}
