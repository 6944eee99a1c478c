/** One life of a process, from its start to the end of all that it started. Everything here is in real time. */
import { type ChildProcessWithoutNullStreams, spawn, type SpawnOptionsWithoutStdio } from "node:child_process";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { markedWith, newMark, send, killDescendantsAtExit } from "./descendants.js";
import { Output } from "./output.js";
import type { CleanUpScript } from "./clean-up-script.js";

export interface Exit {
  /** `null` if a signal ended it. */
  code: number | null;
  signal: NodeJS.Signals | null;
}

export type StreamName = "stdout" | "stderr";

export interface Launch extends Pick<SpawnOptionsWithoutStdio, "argv0" | "cwd" | "env" | "uid" | "gid"> {
  program: string;
  args: readonly string[];
  /** Whether it lets this process's event loop run empty, which is how a deadlock is told. */
  unref: boolean;
  /** Has the group killed if this process dies, until the function that it returns is called. */
  own(pid: number): () => void;
  onLine(stream: StreamName, line: Buffer): void;
  onExit(exit: Exit): void;
}

/** A descendant may hold the pipes open after the process has gone. Its last output gets this long to arrive. */
const DRAIN_MS = 100;
const GRACE_MS = 1500;

export class Life {
  readonly child: ChildProcessWithoutNullStreams;
  readonly outputs: Record<StreamName, Output>;
  /** Set once it has ended and its output has been read. */
  exit: Exit | undefined;
  /** Why it could not start. */
  readonly failure: Promise<Error> | undefined;
  readonly #mark = newMark();
  readonly #cleanUpScript: CleanUpScript | undefined;
  readonly #watchers = new Set<() => void>();
  /** Unset once the group is gone, when its id may become another's. */
  #disown: (() => void) | undefined;

  constructor({ program, args, unref, own, onLine, onExit, env, ...options }: Launch) {
    const child = (this.child = spawn(program, args, {
      ...options,
      env: { ...env, [this.#mark]: "1" },
      detached: true,
    }));
    this.outputs = {
      stdout: new Output((line) => onLine("stdout", line)),
      stderr: new Output((line) => onLine("stderr", line)),
    };
    if (child.pid === undefined) {
      this.failure = new Promise((resolve) => child.on("error", resolve));
      this.exit = { code: null, signal: null };
      return;
    }
    this.#disown = own(child.pid);
    this.#cleanUpScript = killDescendantsAtExit(child.pid, this.#mark);
    child.stdin.on("error", () => undefined);
    for (const name of ["stdout", "stderr"] as const) {
      child[name].on("data", (chunk: Buffer) => {
        this.outputs[name].take(chunk);
        this.#notify();
      });
    }
    const end = (code: Exit["code"], signal: Exit["signal"]): void => {
      if (this.exit) return;
      this.#flush();
      onExit((this.exit = { code, signal }));
      this.#notify();
    };
    child.on("close", end).on("exit", (code, signal) => {
      if (!this.signal(0)) this.#release();
      setTimeout(() => setImmediate(end, code, signal), DRAIN_MS).unref();
    });
    if (unref) for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  }

  get running(): boolean {
    return !this.failure && this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Signals the process group. Says whether there was one. */
  signal(signal: NodeJS.Signals | 0): boolean {
    return this.#disown !== undefined && send(-this.child.pid!, signal);
  }

  /** Resolves at its next output or its end, or else after a time. */
  change(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#watchers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, milliseconds);
      this.#watchers.add(wake);
    });
  }

  async ended(within = Infinity): Promise<void> {
    const deadline = performance.now() + within;
    while (!this.exit && performance.now() < deadline) await this.change(DRAIN_MS);
  }

  /** Ends it and all that it started. With `SIGKILL`, all are signalled before the first `await`. */
  async stop(first: NodeJS.Signals = "SIGKILL"): Promise<void> {
    if (this.failure) return;
    if (first !== "SIGKILL" && this.running) {
      this.signal(first);
      this.signal("SIGCONT");
      await this.ended(GRACE_MS);
    }
    this.signal("SIGKILL");
    for (let left = markedWith(this.#mark); left.length > 0; left = markedWith(this.#mark)) {
      for (const pid of left) send(pid, "SIGKILL");
      await sleep(2);
    }
    await this.ended();
    this.#cleanUpScript!.cancel();
    this.#release();
    this.#flush();
    for (const stream of this.child.stdio) stream?.destroy();
  }

  #flush(): void {
    this.outputs.stdout.flush();
    this.outputs.stderr.flush();
  }

  #release(): void {
    if (!this.#disown) return;
    this.#disown();
    this.#cleanUpScript!.sendLine();
    this.#disown = undefined;
  }

  #notify(): void {
    for (const wake of this.#watchers) wake();
  }
}
