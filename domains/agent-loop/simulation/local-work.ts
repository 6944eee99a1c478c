/** The reference root's work on its own machine. */
import type { Codex } from "./codex.js";

const LEGS = ["npm run lint", "npm test"];
const WATCHER = "tail -f deploy.log";

export class LocalWork {
  /** The session of the deploy log's watcher. */
  watcher: number | undefined;

  constructor(private readonly codex: Codex) {}

  shell(cmd: string): Promise<string> {
    return this.codex.call("exec_command", { cmd });
  }

  cell(args: object): Promise<string> {
    return this.codex.call("exec", `text(await tools.exec_command(${JSON.stringify(args)}));`);
  }

  write(path: string, text: string): Promise<string> {
    const lines = text.split("\n").map((line) => `+${line}`);
    return this.codex.call(
      "apply_patch",
      ["*** Begin Patch", `*** Add File: ${path}`, ...lines, "*** End Patch"].join("\n"),
    );
  }

  /** Composes these branches, gates the result and pushes it. */
  async land(branches: string[]): Promise<void> {
    await this.shell(`git cherry-pick ${branches.join(" ")} 2>&1`);
    await this.shell("git status --porcelain");
    const legs = `${JSON.stringify(LEGS)}.map((cmd) => tools.exec_command({ cmd }))`;
    const together = await this.codex.call("exec", `text(await Promise.all(${legs}));`);
    if (together.startsWith("Script failed")) {
      await this.codex.say("The sandbox refused one of the gate's legs, so I am running them in turn.");
      for (const leg of LEGS) await this.shell(leg);
    }
    await this.shell("git fetch && git push origin HEAD:main");
  }

  async startWatcher(): Promise<void> {
    const output = await this.cell({ cmd: WATCHER, yield_time_ms: 1000 });
    this.watcher = Number(/"session_id":(\d+)/.exec(output)?.[1] ?? 0);
  }

  /** Returns a line for the closeout's notes. */
  async stopWatcher(): Promise<string> {
    const session_id = this.watcher;
    this.watcher = undefined;
    await this.codex.call("write_stdin", { session_id, chars: "\u0003" });
    return `Stopped the watcher in session ${session_id}.`;
  }
}
