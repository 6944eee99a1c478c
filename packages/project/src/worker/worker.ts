import type { ChildProcess } from "node:child_process";
import { basename } from "node:path";
import type { Readable, Writable } from "node:stream";
import { BadInput } from "#evidence";
import type { Job } from "./job.js";
import { startProcess } from "./process.js";
import { FD, frame, killGroup, onFrames, type Reply, type Request } from "./wire.js";

/** A worker died, or had to be stopped, outside any run: it has no result to give. */
export class WorkerLost extends Error {}

interface Life {
  child: ChildProcess;
  requests: Writable;
  ended: Promise<void>;
  /** What the present job has sent of its live runs. */
  journals: string[];
  batches: (Reply & { type: "events" })[];
  answer: ((reply: Reply) => void) | undefined;
}

/** The supervisor's side of a worker. The process starts with the first job, and again after it has died. */
export class Worker {
  /** The `*.partial.receipt` files whose runs it has handed over. Whoever keeps their receipt removes them. */
  readonly journals: string[] = [];
  #life: Life | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #interrupted = false;

  constructor(
    private readonly root: string,
    private readonly number: number,
    private readonly nodeFlags: readonly string[],
  ) {}

  /** Starts the process ahead of its first job. */
  warm(): void {
    this.#life ??= this.#start();
  }

  /** Does a job once those before it have ended. Rejects with `BadInput` or `WorkerLost`. */
  do<A, R>({ module, name }: Job<A, R>, argument: A): Promise<R> {
    const result = this.#queue.then(() => this.#perform({ type: "job", module, name, argument }));
    this.#queue = result.catch(() => undefined);
    return result as Promise<R>;
  }

  /** Cuts the present run short, and every later one. Clean-ups still run. */
  interrupt(): void {
    this.#interrupted = true;
    this.#life?.requests.write(frame({ type: "interrupt" }));
  }

  kill(): void {
    if (this.#life?.child.pid) killGroup(this.#life.child.pid);
  }

  /** Lets the process dispose of its resources and end. A later job starts a new one. */
  async close(): Promise<void> {
    const life = this.#life;
    life?.requests.end();
    await life?.ended;
  }

  async #perform(request: Request): Promise<unknown> {
    const life = (this.#life ??= this.#start());
    if (this.#interrupted) this.interrupt();
    const reply = await new Promise<Reply>((resolve) => {
      life.answer = resolve;
      life.requests.write(frame(request));
    });
    life.answer = undefined;
    const [journals, batches] = [life.journals.splice(0), life.batches.splice(0)];
    if (reply.type === "lost" || (reply.type === "done" && reply.worn)) await this.close();
    if (reply.type === "done") {
      for (const { run, events } of batches) reply.emptied[run]!.push(...events);
      this.journals.push(...journals);
      return reply.value;
    }
    const kept =
      reply.type === "lost" && journals.length > 0 ? `. What it recorded is in ${basename(journals.at(-1)!)}` : "";
    const message = (reply as { message: string }).message + kept;
    throw new { "bad-input": BadInput, lost: WorkerLost, defect: Error }[reply.type as "lost"](message);
  }

  #start(): Life {
    const child = startProcess(this.root, this.number, this.nodeFlags);
    const requests = (child.stdio[FD.toWorker] as Writable).on("error", () => undefined);
    const groups = new Set(child.pid === undefined ? [] : [child.pid]);
    onFrames<Reply>(child.stdio[FD.fromWorker] as Readable, (reply) => {
      if (reply.type === "group") groups[reply.isGone ? "delete" : "add"](reply.pid);
      else if (reply.type === "journal") life.journals.push(reply.path);
      else if (reply.type === "events") life.batches.push(reply);
      else life.answer?.(reply);
    });
    const ended = new Promise<void>((resolve) => {
      const end = (how: string): void => {
        for (const pid of groups) killGroup(pid);
        if (this.#life === life) this.#life = undefined;
        life.answer?.({ type: "lost", message: `the worker ${how}` });
        resolve();
      };
      child.on("error", (error) => end(`could not start: ${error.message}`));
      child.on("close", (code, signal) => end(signal ? `was killed by ${signal}` : `exited with code ${code}`));
    });
    const life: Life = { child, requests, ended, journals: [], batches: [], answer: undefined };
    return life;
  }
}
