/** A service as one run's source of steps. It knows whose request each statement is, and when the service is at work. */
import type { Watcher } from "#drivers";
import { type Connection, type Driver, type RunContext, type Scope, type Status, Step, type StepSource } from "#runner";
import type { Remote } from "./activity.js";
import { BACKGROUND, type Held, type Origin, type Report } from "./agent/messages.js";
import type { Client } from "./client.js";
import type { Deployment } from "./deployment.js";
import { HeldSteps } from "./held-steps.js";
import type { Program } from "./programs.js";
import type { Scheduling, StoreAccess } from "./scheduling.js";

/** While nothing else can happen, the service's overdue jobs run this often. */
const JOBS_MS = 50;
/** The real time that a service gets in one run while no request is open, as when the actors sleep. */
const IDLE_MS = 3000;
/** A connection breaks a little before its process is seen to have ended. */
const EXIT_MS = 500;

/** Code inside such a call is waited for, and makes no steps. */
const UNSCHEDULED: Scope["call"] = { eventId: 0, arrived: false, isAtomic: true, forsake: () => undefined };

export class ServiceRun implements Scheduling, StepSource {
  /** Those of the actors' responses. */
  readonly statuses: number[] = [];
  /** The tables and other stores that the actors' requests wrote. */
  readonly written = new Set<string>();
  /** For each table, key or file: how often the actors' requests read it, and whether they wrote it. */
  readonly #uses = new Map<string, { reads: number; isWritten: boolean }>();
  readonly #run: RunContext;
  readonly #held: HeldSteps;
  /** The scope of the service's own jobs. */
  readonly #background: Scope;
  /** By the names that the agents know them by. */
  readonly #requests = new Map<string, Scope>();
  readonly #controls: Map<string, { reached: boolean }>;
  /** The request that last heard of anything. What comes with no owner is most likely its doing. */
  #woken: Scope | undefined;
  #jobs: Step | undefined;
  #unsent = 0;
  #open = 0;
  #idled = 0;
  #exitDue = 0;
  #wasRefused = false;
  #wasSynchronous = false;

  constructor(
    private readonly deployment: Deployment,
    private readonly driver: Driver,
  ) {
    const run = (this.#run = driver.run);
    this.#held = new HeldSteps(run);
    this.#background = { run, task: run.scopeFor().task, act: undefined, call: UNSCHEDULED };
    this.#controls = new Map([...deployment.stores.keys()].map((store) => [store, driver.channel(store)]));
    deployment.scheduling = this;
    driver.watch(this);
  }

  /** How often the actors' requests read something that they also wrote. */
  get reads(): number {
    return [...this.#uses.values()].reduce((sum, { reads, isWritten }) => sum + (isWritten ? reads : 0), 0);
  }

  status(): Status {
    const isExitDue = this.#exitDue > 0 && this.#now() < this.#exitDue;
    if (this.#unsent > 0 || isExitDue || !this.deployment.activity.isQuiet) return "working";
    // Its clock is the real one, so the run's may go no faster.
    const isTimed = this.#jobs && !this.#jobs.isOver && !this.#run.kernel.hasRivalOf(this.#background.task);
    return isTimed ? "waiting" : "quiet";
  }

  close(): void {
    if (this.deployment.scheduling === this) this.deployment.scheduling = undefined;
    this.#held.releaseAll();
  }

  /** Call it as a request to a replica takes effect. */
  begin(client: Client): Watcher {
    const run = this.#run;
    const scope = { run, task: run.scopeFor().task, act: undefined, call: undefined };
    const isActors = run.phase === "actors";
    let isSent = false;
    this.#unsent++;
    this.#open++;
    this.#woken = scope;
    this.#scheduleJobs();
    return {
      sent: (socket) => {
        this.#requests.set(client.sent(socket), scope);
        isSent = true;
        this.#unsent--;
      },
      head: (status) => {
        if (isActors) this.statuses.push(status);
        this.#checkRefusals();
        this.changed();
      },
      data: () => this.changed(),
      end: (isBroken) => {
        if (!isSent) this.#unsent--;
        this.#open--;
        if (isBroken && !this.deployment.hasEnded) this.#exitDue = this.#now() + EXIT_MS;
        this.changed();
      },
    };
  }

  changed(): void {
    if (this.deployment.activity.isQuiet) this.#run.kernel.changed();
  }

  get opener(): Scope {
    return this.#background;
  }

  pass(connection: Connection, bytes: Buffer, origin: Origin): void {
    const scope = this.#scopeOf(origin, connection.transactionOwner);
    connection.fromClient(bytes, scope, () => this.#run.recorder.lineOf(origin.frame));
  }

  woke(): void {
    const scope = this.#run.scopeFor();
    if (scope.task !== this.#background.task) this.#woken = scope;
  }

  hold(held: Held, remote: Remote): boolean {
    const run = this.#run;
    const scope = this.#scopeOf(held);
    if (scope === this.#background || run.phase !== "actors" || !run.isVirtual) return false;
    this.#held.add(held, remote, { ...scope, source: run.recorder.lineOf(held.frame) });
    return true;
  }

  hear(report: Report, remote: Remote): void {
    const { driver, deployment } = this;
    this.#held.hear(report, remote);
    for (const { address, ...origin } of report.refused) {
      this.#wasRefused = true;
      driver.observe(this.#scopeOf(origin).task.name, `${deployment.plan.name}.refused`, address);
      driver.note(deployment.refusals);
    }
    // In one process nothing comes between two synchronous calls. Between processes anything may.
    const write = report.synchronous.find(({ writes }) => writes);
    if (!write || this.#wasSynchronous || this.#run.phase !== "actors" || !this.#run.isVirtual) return;
    if (deployment.activity.serving < 2) return;
    this.#wasSynchronous = true;
    driver.uncontrolled(
      `${deployment.plan.name} wrote ${write.paths[0]} synchronously, which cannot be scheduled, while another of its processes could have run`,
    );
  }

  touched({ store, resource, writes }: StoreAccess, subject = ""): void {
    if (this.#run.phase !== "actors") return;
    // A store that only the preparation needs, such as one of sessions, has not been gone around.
    for (const [name, control] of this.#controls) control.reached ||= this.deployment.reached.has(name);
    const place = `${store} ${resource}`;
    const use = this.#uses.get(place) ?? this.#uses.set(place, { reads: 0, isWritten: false }).get(place)!;
    if (!writes) return void use.reads++;
    // A table may be made on first use, and the names of keys and files may be random.
    if (/^(?:CREATE|ALTER)\b/.test(subject)) return;
    use.isWritten = true;
    this.written.add(/^(?:redis|fs):/.test(resource) ? store : place);
  }

  lost(remote: Remote): void {
    this.#held.lose(remote);
  }

  ended(program: Program): void {
    this.#exitDue = 0;
    this.#run.recorder.incident("uncaught-error", this.deployment.plan.name, program.explain(program.ending!));
    this.#run.kernel.changed();
  }

  #scopeOf({ owner }: Origin, likely?: Scope): Scope {
    if (owner === BACKGROUND) return this.#background;
    return this.#requests.get(owner!) ?? (likely?.run === this.#run ? likely : this.#woken) ?? this.#background;
  }

  /** A service that looks for its store elsewhere answers with errors that are our doing. */
  #checkRefusals(): void {
    const { deployment } = this;
    if (!this.#wasRefused || deployment.reached.size > 0 || this.#run.phase !== "actors") return;
    this.driver.cutShort(`${deployment.refusals}\n${deployment.explain("has reached none of its stores")}`);
  }

  #scheduleJobs(): void {
    if (!this.#run.isVirtual || (this.#jobs && !this.#jobs.isOver)) return;
    const fire = (): void => {
      this.deployment.activity.catchUp();
      if (this.#open > 0 || (this.#idled += JOBS_MS) < IDLE_MS) this.#scheduleJobs();
    };
    const step = new Step(this.#background.task, "timer", "jobs", 0, { mortal: false, hasRef: () => false, fire });
    this.#run.kernel.offer((this.#jobs = Object.assign(step, { delay: JOBS_MS, isForced: true })));
  }

  #now(): number {
    return this.driver.outside(() => performance.now());
  }
}
