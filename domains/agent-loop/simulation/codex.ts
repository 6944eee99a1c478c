/** A stand-in for Codex: it runs the root's tools, writes the rollout, and asks the real Stop hook's logic. */
import { type RolloutEntry, rolloutEntry } from "inquest/rollout";
import { decide, type Decision, NO_MEMORY } from "../src/hook/decide.js";
import { ROOT_MODEL, ROUTES } from "../src/routes.js";
import { Changes, type Executed, Machine, REPO, sleep } from "./machine.js";
import { Pool } from "./pool.js";
import { RolloutWriter } from "./rollout-writer.js";

/** What comes into the root's context between two of its steps. */
export type Arrival =
  | { kind: "operator"; text: string }
  | { kind: "return"; from: string; text: string }
  | { kind: "compaction" };

export interface Setting {
  /** The model's time for each step. */
  thinkMs: number;
  threads: number;
  installed: readonly string[];
  oneLegAtATime?: boolean;
  isChild?: boolean;
}

const MOST_LINES = 5000;

type Args = Record<string, string | number>;

const AsyncFunction = (async () => undefined).constructor as new (
  ...parts: string[]
) => (...args: unknown[]) => Promise<void>;

export class Codex {
  readonly machine: Machine;
  readonly pool: Pool;
  /** What the root has been shown, and has not yet taken. */
  readonly context: Arrival[] = [];
  modelMs = 0;

  readonly #rollout: RolloutWriter;
  readonly #changes = new Changes();
  /** As in Codex, these reach the context only after a tool's output, or as a turn starts. */
  readonly #pending: Arrival[] = [];
  readonly #typed: string[] = [];
  #hook = { memory: NO_MEMORY, linesRead: 0, chained: false };
  /** Where the latest rollout file begins, among the lines. */
  #fileStart = 0;
  #inTurn = false;
  #over = false;

  constructor(
    private readonly setting: Setting,
    written: (line: string) => void,
  ) {
    this.machine = new Machine(setting.oneLegAtATime);
    this.pool = new Pool(setting.threads, setting.installed, (from, text) =>
      this.#post({ kind: "return", from, text }),
    );
    this.#rollout = new RolloutWriter(() => this.machine.tick(), written);
    this.#rollout.session(REPO, setting.isChild);
  }

  /** For the operator. */
  async type(text: string): Promise<void> {
    this.#post({ kind: "operator", text });
  }

  /** For the operator: waits until the root has no turn. */
  async idle(): Promise<void> {
    await this.#changes.until(() => this.#over || !this.#inTurn);
  }

  async compact(): Promise<void> {
    this.#post({ kind: "compaction" });
  }

  /** As an edit or a fork does: a new file repeats no history, and the hook has never seen it. */
  async continueInNewFile(): Promise<void> {
    this.#fileStart = this.#rollout.lines.length;
    this.#hook = { memory: NO_MEMORY, linesRead: this.#fileStart, chained: false };
    this.#rollout.continuation(REPO, "simulated", this.#fileStart);
  }

  /** For the root: nothing but the operator starts a turn. */
  async nextTurn(): Promise<void> {
    await this.#changes.until(() => this.#pending.some(({ kind }) => kind === "operator"));
    this.#startTurn();
  }

  async say(text: string): Promise<void> {
    await this.#think();
    this.#rollout.assistant(text);
  }

  async call(tool: string, input: object | string): Promise<string> {
    await this.#think();
    const answer = this.#rollout.call(tool, input);
    const output = await this.#run(tool, input);
    answer(output);
    this.#deliver();
    return output;
  }

  /** A message with no tool call. It ends the turn unless the hook holds it. */
  async stop(text: string): Promise<Decision> {
    await this.say(text);
    const { memory, linesRead, chained } = this.#hook;
    const { lines } = this.#rollout;
    const [decision, remembered] = decide(
      { cwd: REPO, last_assistant_message: text, stop_hook_active: chained },
      memory,
      {
        newLines: lines.slice(linesRead),
        inherited: () => lines.slice(0, this.#fileStart).map((line) => rolloutEntry(line) as RolloutEntry),
        fileState: (path) => this.machine.files.get(path),
      },
    );
    this.#hook = { memory: remembered, linesRead: lines.length, chained: decision.hold };
    if (decision.hold) this.#rollout.hookPrompt(decision.reason);
    else this.#rollout.turnEnd(text);
    this.#inTurn = decision.hold;
    this.#changes.announce();
    return decision;
  }

  quit(): void {
    this.#over = true;
    this.#changes.announce();
    this.pool.close();
    this.machine.shutDown();
  }

  async #think(): Promise<void> {
    if (this.#rollout.lines.length > MOST_LINES) throw new Error("the root goes on without end");
    if (!this.#inTurn) this.#startTurn();
    this.modelMs += this.setting.thinkMs;
    await sleep(this.setting.thinkMs);
  }

  #startTurn(): void {
    this.#inTurn = true;
    this.#rollout.turnStart();
    this.#rollout.turnContext(ROOT_MODEL);
    this.#deliver();
  }

  #post(arrival: Arrival): void {
    this.#pending.push(arrival);
    this.#changes.announce();
  }

  #deliver(): void {
    for (const arrival of this.#pending.splice(0)) {
      if (arrival.kind === "compaction") this.#rollout.compaction(this.#typed);
      else if (arrival.kind === "return") this.#rollout.laneReturn(arrival.from, arrival.text);
      else {
        this.#rollout.operator(arrival.text);
        this.#typed.push(arrival.text);
      }
      this.context.push(arrival);
    }
  }

  async #run(tool: string, input: object | string): Promise<string> {
    const args = input as Args;
    switch (tool) {
      case "spawn_agent":
        return this.#spawn(String(args["task_name"]), String(args["agent_type"]));
      case "sleep":
        return sleep(Number(args["duration_ms"])).then(() => "");
      case "followup_task":
        return this.pool.followUp(String(args["target"]));
      case "interrupt_agent":
        return this.pool.interrupt(String(args["target"]));
      case "list_agents":
        return this.pool.list();
      case "wait_agent":
        return this.#wait(Number(args["timeout_ms"]));
      case "request_user_input_async":
        return '{"accepted":true}';
      case "apply_patch":
        return this.machine.applyPatch(String(input));
      case "exec_command":
        return this.machine.exec(String(args["cmd"])).then(shown, (error: Error) => error.message);
      case "write_stdin":
        if (args["chars"] !== "\u0003") return shown({ output: "", session_id: Number(args["session_id"]) });
        return (await this.machine.end(Number(args["session_id"])))
          ? shown({ output: "^C", exit_code: 130 })
          : `write_stdin failed: Unknown process id ${args["session_id"]}`;
      case "exec":
        return this.#cell(String(input));
      default:
        return `unsupported call: ${tool}`;
    }
  }

  #spawn(name: string, type: string): string {
    const output = this.pool.spawn(name, type);
    if (output.startsWith("{")) this.#rollout.laneStarted(`/root/${name}`, ROUTES[type]!);
    return output;
  }

  async #wait(timeoutMs: number): Promise<string> {
    let timed_out = false;
    const timer = setTimeout(() => {
      timed_out = true;
      this.#changes.announce();
    }, timeoutMs);
    await this.#changes.until(() => timed_out || this.#pending.some(({ kind }) => kind !== "compaction"));
    clearTimeout(timer);
    return JSON.stringify({ message: timed_out ? "Wait timed out." : "Wait completed.", timed_out });
  }

  /** The cell's JavaScript really runs. It ends only when every command that it started has. */
  async #cell(source: string): Promise<string> {
    const started: Promise<unknown>[] = [];
    const printed: string[] = [];
    const run = (tool: string, args: Args): Promise<unknown> => {
      started.push(tool === "exec_command" ? this.machine.exec(String(args["cmd"])) : this.#run(tool, args));
      return started.at(-1)!;
    };
    const tools = new Proxy({}, { get: (_, tool) => (args: Args) => run(String(tool), args) });
    const text = (value: unknown): number => printed.push(typeof value === "string" ? value : JSON.stringify(value));
    const failure = await new AsyncFunction("tools", "text", source)(tools, text).catch((error: Error) => error);
    await Promise.allSettled(started);
    return failure
      ? `Script failed\nWall time 0.1 seconds\nOutput:\nScript error:\n${failure.message}`
      : `Script completed\nWall time 0.1 seconds\nOutput:\n${printed.join("\n")}`;
  }
}

function shown({ output, exit_code, session_id }: Executed): string {
  const state = session_id === undefined ? `exited with code ${exit_code}` : `running with session ID ${session_id}`;
  return `Wall time: 0.1 seconds\nProcess ${state}\nOutput:\n${output}`;
}
