/** Makes steps of what a service's agents hold: timers, the ends of jobs, and file operations. */
import { type RunContext, scheduleFileCall, type Scope, Step } from "#runner";
import type { Remote } from "./activity.js";
import type { Failure, Held, Report } from "./agent/messages.js";

interface Holding {
  /** Takes back a timer's step. */
  withdraw?(): void;
  /** Hears that a file operation has had its effect. */
  performed?(news: Report["performed"][number]): void;
}

export class HeldSteps {
  /** By each agent's own numbers. */
  readonly #held = new Map<Remote, Map<number, Holding>>();

  constructor(private readonly run: RunContext) {}

  add(held: Held, remote: Remote, scope: Scope): void {
    const holdings = this.#held.get(remote) ?? this.#held.set(remote, new Map()).get(remote)!;
    const holding: Holding = {};
    const release = (failure?: Failure): void => {
      if (holdings.delete(held.id)) remote.tell({ kind: "release", id: held.id, failure });
    };
    holdings.set(held.id, holding);
    if (held.kind !== "file") return void (holding.withdraw = this.#offer(held, scope, release));

    const { syscall, paths, writes, openedBy } = held;
    let own: Error | undefined;
    scheduleFileCall(scope, {
      syscall,
      paths,
      writes,
      fd: undefined,
      flags: 0,
      file: { path: paths[0]!, openedBy: openedBy && { name: openedBy, isImport: false } },
      perform: () =>
        new Promise((resolve, reject) => {
          holding.performed = ({ result, failure }) =>
            failure ? reject((own = Object.assign(new Error(failure.message), failure))) : resolve(result);
          remote.tell({ kind: "perform", id: held.id });
        }),
      succeed: () => release(),
      fail(error) {
        const { message, code } = error as Failure;
        release(error === own ? undefined : { message, code });
      },
    });
  }

  hear({ cleared, performed }: Report, remote: Remote): void {
    const holdings = this.#held.get(remote);
    for (const news of performed) holdings?.get(news.id)?.performed?.(news);
    for (const id of cleared) {
      holdings?.get(id)?.withdraw?.();
      holdings?.delete(id);
    }
  }

  /** Ends the waits for a process that has gone. */
  lose(remote: Remote): void {
    for (const [id, { withdraw, performed }] of this.#held.get(remote) ?? []) {
      withdraw?.();
      performed?.({ id, failure: { message: "the process ended" } });
    }
    this.#held.delete(remote);
  }

  releaseAll(): void {
    for (const [remote, holdings] of this.#held) {
      for (const id of holdings.keys()) remote.tell({ kind: "release", id });
      holdings.clear();
    }
  }

  /** The run waits for it even after its request's response. Returns a function that takes the step back. */
  #offer(held: Exclude<Held, { kind: "file" }>, { task }: Scope, release: () => void): () => void {
    const { run } = this;
    const fire = (): void => {
      release();
      run.countUnfinished(task, -1, true);
    };
    const [point, name] =
      held.kind === "timer" ? (["timer", "service timer"] as const) : (["reply", held.name] as const);
    const step = new Step(task, point, name, task.nth(name), { mortal: false, fire });
    Object.assign(step, held.kind === "timer" ? { phase: "timers", delay: held.delay } : { phase: "poll", isIo: true });
    run.countUnfinished(task, 1, true);
    run.kernel.offer(step);
    return () => {
      if (!step.isOver) run.countUnfinished(task, -1, true);
      run.kernel.withdraw(step);
    };
  }
}
