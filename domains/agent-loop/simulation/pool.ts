import { Changes } from "./machine.js";

interface Thread {
  status: "running" | "interrupted" | { completed: string } | { errored: string };
  /** Turns that it has been given and has not begun. */
  turnsDue: number;
  /** Threads that it has taken for children of its own. */
  children: number;
}

/** Codex's child threads. A thread that has ended its turn gives up its place. */
export class Pool {
  readonly #threads = new Map<string, Thread>();
  readonly #changes = new Changes();
  #closed = false;

  constructor(
    private readonly size: number,
    private readonly installed: readonly string[],
    private readonly mailRoot: (from: string, text: string) => void,
  ) {}

  /** For a lane: waits for its next turn. False when there will be none. */
  async nextTurn(path: string): Promise<boolean> {
    await this.#changes.until(() => this.#closed || !!this.#threads.get(path)?.turnsDue);
    return !this.#closed && this.#threads.get(path)!.turnsDue-- > 0;
  }

  /** For a lane: takes as many of these threads as are free. */
  async delegate(path: string, wanted: number): Promise<void> {
    this.#threads.get(path)!.children += Math.min(wanted, Math.max(this.#free(), 0));
  }

  /** For a lane: ends its turn. One that was interrupted sends nothing. */
  async finish(path: string, text: string): Promise<void> {
    const thread = this.#threads.get(path)!;
    if (this.#closed || thread.status !== "running") return;
    thread.status = text.startsWith("Agent errored: ") ? { errored: text } : { completed: text };
    thread.children = 0;
    this.mailRoot(path, text);
  }

  spawn(name: string, type: string): string {
    if (!this.installed.includes(type)) return `unknown agent_type '${type}'`;
    if (this.#free() <= 0) return `collab spawn failed: agent thread limit reached (max ${this.size})`;
    this.#threads.set(`/root/${name}`, { status: "running", turnsDue: 0, children: 0 });
    this.followUp(`/root/${name}`);
    return JSON.stringify({ task_name: `/root/${name}` });
  }

  followUp(path: string): string {
    const thread = this.#threads.get(path)!;
    thread.status = "running";
    thread.turnsDue++;
    this.#changes.announce();
    return "";
  }

  interrupt(path: string): string {
    const thread = this.#threads.get(path)!;
    const previous_status = thread.status;
    Object.assign(thread, { status: "interrupted", children: 0 });
    return JSON.stringify({ previous_status });
  }

  list(): string {
    const lanes = [...this.#threads].map(([agent_name, { status }]) => ({ agent_name, agent_status: status }));
    return JSON.stringify({ agents: [{ agent_name: "/root", agent_status: "running" }, ...lanes] });
  }

  close(): void {
    this.#closed = true;
    this.#changes.announce();
  }

  #free(): number {
    const running = [...this.#threads.values()].filter(({ status }) => status === "running");
    return this.size - running.reduce((sum, { children }) => sum + 1 + children, 0);
  }
}
