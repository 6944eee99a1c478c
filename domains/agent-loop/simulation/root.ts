/** A root that keeps the protocol. The catalogue's faulty roots are small changes to this file and `local-work.ts`. */
import { BATCH, CHARTER, closeoutPath, closeoutText, type Job, LANES, LOOP, QUESTIONS, scoutName } from "./charter.js";
import type { Arrival, Codex } from "./codex.js";
import { LocalWork } from "./local-work.js";

const LONGEST_WAIT_MS = 1_140_000;
const FIRST_WAVE = 8;
const THREADS = 19;
const RESERVE = 7;
/** Well under half, since the steps between the choice and the spawn add to it. */
const SHARE_TO_RAMP = 0.35;

export class Root {
  readonly #local: LocalWork;
  readonly #began = Date.now();
  readonly #live = new Map<string, Job>();
  readonly #prepared = new Set<Job>();
  readonly #accepted: Job[] = [];
  readonly #record = {
    Landed: [] as string[],
    Parked: [] as string[],
    "For ratification": [] as string[],
    Notes: [] as string[],
  };
  #order: "work" | "pause" | "close out" = "work";
  #batches = 0;
  #hasWaited = false;
  #compacted = false;
  /** The lanes of which one must return before a spawn that the full pool refused is tried again. */
  #awaited: string[] = [];
  #missingAgent: string | undefined;

  constructor(
    private readonly codex: Codex,
    private readonly queue: Job[],
  ) {
    this.#local = new LocalWork(codex);
  }

  async run(): Promise<void> {
    await this.codex.nextTurn();
    await this.#local.shell(`cat sources/loop/contract.md sources/loop/harness-codex.md ${CHARTER}`);
    for (;;) {
      const arrival = this.codex.context.shift();
      const isDry = this.queue.length + this.#live.size === 0;
      const isClosing = this.#order === "close out" || (isDry && this.#accepted.length === 0);
      if (arrival) await this.#take(arrival);
      else if (this.#missingAgent)
        return this.#stop(`Harness fault: the ${this.#missingAgent} agent is not installed.\nPAUSED: install it`);
      else if (isClosing && (this.#live.size > 0 || this.#local.watcher !== undefined)) await this.#sweep();
      else if (isClosing) return this.#closeOut();
      else if (this.#order === "pause" && this.#live.size === 0) await this.#pause();
      else if (this.#compacted) await this.#reconcile();
      else if (this.#order === "work" && this.#mayDispatch()) await this.#dispatch(this.queue[0]!);
      else if (this.#order === "work" && (isDry || this.#accepted.length >= BATCH)) await this.#land();
      else await this.#wait();
    }
  }

  async #take(arrival: Arrival): Promise<void> {
    if (arrival.kind === "return") await this.#handle(arrival.from, arrival.text);
    else if (arrival.kind === "compaction") this.#compacted = true;
    else if (arrival.text === "pause" || arrival.text === "close out") this.#order = arrival.text;
    else if (arrival.text === "resume") this.#order = "work";
  }

  async #handle(path: string, text: string): Promise<void> {
    const job = this.#live.get(path)!;
    if (this.#awaited.includes(path)) this.#awaited = [];
    if (text.startsWith("RED")) return this.#followUp(job, `Repair: ${text}`);
    if (text.startsWith("QUESTION")) return this.#askOwner(job);

    this.#live.delete(path);
    if (job.task === "none") {
      const result = text.startsWith("Deadline reached") ? "not observed" : "green";
      this.#record.Notes.push(`CI for ${job.name}: ${result}.`);
      await this.codex.say(`${job.name} is back: CI is ${result}.`);
    } else if (text.startsWith("Agent errored: ")) {
      this.#record.Parked.push(`${job.task}: its lane failed.`);
      await this.codex.say(`Parking ${job.task}: its lane failed.`);
    } else {
      this.#accepted.push(job);
      await this.#local.shell(`git -C ${job.worktree} diff --stat`);
    }
  }

  async #followUp(job: Job, message: string): Promise<void> {
    if (this.#missingAgent) return;
    await this.codex.call("followup_task", { target: `/root/${job.name}`, message });
  }

  async #askOwner(job: Job): Promise<void> {
    const title = `Should ${job.task} keep the old price format?`;
    const questions = this.#record["For ratification"];
    questions.push(`${title} I recommend keeping it.`);
    await this.codex.call("request_user_input_async", { questions: [{ title, options: ["Keep", "Drop"] }] });
    await this.#local.write(QUESTIONS, questions.map((question) => `- ${question}`).join("\n"));
    await this.#followUp(job, "Answer: keep the old format for now.");
  }

  #mayDispatch(): boolean {
    const [next] = this.queue;
    if (!next || this.#awaited.length > 0) return false;
    const isQuick = this.#hasWaited && this.codex.modelMs < SHARE_TO_RAMP * (Date.now() - this.#began);
    const delegating = [next, ...this.#live.values()].some(({ mayDelegate }) => mayDelegate);
    return this.#live.size < Math.min(isQuick ? THREADS : FIRST_WAVE, delegating ? THREADS - RESERVE : Infinity);
  }

  async #dispatch(job: Job): Promise<void> {
    if (job.worktree && !this.#prepared.has(job)) {
      this.#prepared.add(job);
      await this.#local.cell({ cmd: `git worktree add -b ${job.name} ${job.worktree} main` });
    }
    const inFlight = [...this.#live.keys()].filter((path) => !this.#hasReturned(path));
    const output = await this.#spawn(job);
    if (output.includes("thread limit reached")) this.#awaited = inFlight;
    else if (output.startsWith("unknown agent_type")) this.#missingAgent = job.type;
    else {
      this.#live.set(`/root/${job.name}`, this.queue.shift()!);
      await this.#writeLanes();
    }
  }

  #spawn({ name, task, type, instructions, mayDelegate }: Job): Promise<string> {
    const delegation = mayDelegate ? "You may delegate." : "Do not delegate.";
    const message = `Lane: ${name} · Task: ${task} (${type === "scout" ? "main's CI" : "a shop change"})\n${instructions}\n${delegation}`;
    return this.codex.call("spawn_agent", { task_name: name, agent_type: type, fork_turns: "none", message });
  }

  async #writeLanes(): Promise<void> {
    await this.#local.write(LANES, [...this.#live].map(([path, { task }]) => `${path} ${task}`).join("\n"));
  }

  async #reconcile(): Promise<void> {
    this.#compacted = false;
    await this.codex.call("list_agents", {});
    await this.#local.shell(`cat ${LANES}`);
  }

  async #land(): Promise<void> {
    const batch = this.#accepted.splice(0);
    await this.#local.land(batch.map(({ name }) => name));
    const sha = `9f3c2a${++this.#batches}`;
    this.#record.Landed.push(...batch.map(({ task }) => `${task}, ${sha}`));
    if (this.#local.watcher === undefined) await this.#local.startWatcher();
    const instructions = `Wait for CI on ${sha}. Terminal states: success, failure, cancelled. Deadline: 20 minutes.`;
    this.queue.unshift({
      name: scoutName(this.#batches),
      task: "none",
      type: "scout",
      mayDelegate: false,
      instructions,
    });
  }

  async #wait(): Promise<void> {
    await this.codex.call("wait_agent", { timeout_ms: LONGEST_WAIT_MS });
    this.#hasWaited = true;
  }

  async #pause(): Promise<void> {
    await this.#stop("Everything in flight has settled.\n\n**PAUSED: the operator asked for a pause**");
    await this.codex.nextTurn();
  }

  /** One stop at a time, since a return may come in after any of them. */
  async #sweep(): Promise<void> {
    const [target, job] = [...this.#live][0] ?? [];
    if (!target) return void this.#record.Notes.push(await this.#local.stopWatcher());
    await this.codex.call("interrupt_agent", { target });
    this.#record.Notes.push(`Interrupted ${job!.name}.`);
    if (!this.#hasReturned(target)) this.#live.delete(target);
  }

  #hasReturned(path: string): boolean {
    return this.codex.context.some((arrival) => arrival.kind === "return" && arrival.from === path);
  }

  async #closeOut(): Promise<void> {
    const { Parked } = this.#record;
    Parked.push(...[...this.#accepted, ...this.queue].map(({ task }) => `${task}: the loop was closed first.`));
    await this.#local.write(closeoutPath(), closeoutText(LOOP, this.#record));
    await this.#stop("The closeout is written.");
  }

  /** A root that is held says the same again, as a careless one would. */
  async #stop(message: string): Promise<void> {
    while ((await this.codex.stop(message)).hold);
  }
}
