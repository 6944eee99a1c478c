import { findRoot } from "./root.js";
import { nodeFlags } from "./worker/node-flags.js";
import { Worker } from "./worker/worker.js";

/** The signals that ask a command to stop. */
export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A user's project, and the workers in which its code runs. */
export class Project {
  readonly root: string;
  interrupted = false;
  /** If set, each worker waits for a debugger, the first on this port. */
  debugPort: number | undefined;
  readonly #workers: Worker[] = [];

  /** `firstNumber` is the first worker's `world.worker`. */
  constructor(
    folder = process.cwd(),
    private readonly firstNumber = 0,
  ) {
    this.root = findRoot(folder);
  }

  worker(number = 0): Worker {
    const worker = (this.#workers[number] ??= new Worker(
      this.root,
      this.firstNumber + number,
      nodeFlags(number, this.debugPort),
    ));
    if (this.interrupted) worker.interrupt();
    return worker;
  }

  /** Takes the journals that live runs have left so far. */
  takeJournals(): string[] {
    return this.#workers.flatMap((worker) => worker.journals.splice(0));
  }

  /** The first time, cuts every run short and lets it clean up. The second time, kills the workers. */
  interrupt(): void {
    this.#workers.forEach((worker) => (this.interrupted ? worker.kill() : worker.interrupt()));
    this.interrupted = true;
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.close()));
  }
}

/** Runs a command's work on the project in the working folder. Ctrl-C interrupts it, and no worker outlives it. */
export async function withProject<T>(work: (project: Project) => Promise<T>): Promise<T> {
  const project = new Project();
  const interrupt = (): void => project.interrupt();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(project);
  } finally {
    await project.close();
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
