/** A service's processes and stores. One serves many runs. Everything here is in real time. */
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { get } from "node:http";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isListening, LOOPBACK } from "#drivers";
import { messageOf } from "#evidence";
import { Activity, type Remote } from "./activity.js";
import { type FileUse, type Report, type Round, SETTINGS, type Settings, STARTING } from "./agent/messages.js";
import { Client } from "./client.js";
import type { Plan } from "./plan.js";
import type { Environment, Program, Programs } from "./programs.js";
import type { Scheduling, StoreAccess } from "./scheduling.js";
import { isAwake } from "./sleep-check.js";
import { StoreProxy } from "./store-proxy.js";
import { openStore } from "./stores/open.js";
import type { ContentsOptions, Store, Table } from "./stores/store.js";

/** The state of every store at one moment. It is good until the service restarts. */
export interface Checkpoint {
  readonly start: number;
  readonly states: readonly unknown[];
}

const PRELOAD = fileURLToPath(new URL("agent/preload.js", import.meta.url));
/** Within the two minutes that `world.once` allows. */
const START_MS = 90_000;
/** A port for metrics or one of a cluster's workers may come first. After this much idling, no more are expected. */
const IDLE_START_MS = 4000;
/** A worker that only runs jobs never listens, and may never idle. */
const WORKERS_MS = 20_000;
/** A service that is never quiet, or whose job waits for a lock, is left to itself after this long. */
const SETTLE_MS = 3000;
const PLAIN: Round = { lines: false, isLive: false };

export class Deployment {
  readonly stores = new Map<string, Store>();
  /** Each replica's. Their ports outlast a restart. */
  readonly clients: Client[] = [];
  readonly activity = new Activity({
    pids: () => this.#replicas.map(({ life }) => life.child.pid!),
    hear: (report, remote) => this.#hear(report, remote),
    lost: (remote) => this.scheduling?.lost(remote),
  });
  /** The stores that a request has reached. */
  readonly reached = new Set<string>();
  /** The addresses that it has been refused. */
  readonly refused = new Set<string>();
  /** The stores' variables, and what `env` adds. */
  environment: Environment = {};
  /** How often the processes have started. */
  starts = 0;
  /** Whether they have been given to a preparation or a run since. */
  isUsed = false;
  /** How many requests of a preparation are under way. */
  requests = 0;
  /** The state that start-up left. */
  initial!: Checkpoint;
  scheduling: Scheduling | undefined;
  /** Hears of each start, and of each request of a preparation. */
  onProgress = (): void => undefined;
  readonly onAccess = new Set<(access: StoreAccess) => void>();
  readonly #proxies: StoreProxy[] = [];
  #replicas: Program[] = [];
  #settings!: Settings;

  constructor(
    readonly plan: Plan,
    private readonly programs: Programs,
  ) {
    this.activity.watchers.add(() => this.scheduling?.changed());
  }

  async open(): Promise<void> {
    const { plan, programs, activity } = this;
    const folder = programs.folder(plan.name);
    const [control, listening] = [join(folder, "control"), join(folder, "listening")];
    const settings = (this.#settings = {
      control,
      listening,
      ports: [],
      folders: {},
      allow: plan.allow,
      cwd: plan.cwd,
    } as Settings);
    await activity.listen(control);
    programs.atClose(() => [activity.close(), this.#disconnect()]);

    const addresses: Record<string, string> = {};
    for (const storePlan of plan.stores) {
      const { variable } = storePlan;
      const store = await openStore(programs, storePlan);
      this.stores.set(variable, store);
      if (store.port === undefined) addresses[variable] = settings.folders[variable] = store.address();
      else addresses[variable] = store.address(await this.#addProxy(variable, store.port));
    }
    while (this.clients.length < plan.replicas) this.clients.push(new Client(await programs.port(), activity));
    this.environment = { ...(typeof plan.env === "function" ? plan.env(addresses) : plan.env), ...addresses };

    mkdirSync(listening);
    if (plan.prepare) {
      const preparing = programs.run(
        `${plan.name}'s prepare command`,
        plan.prepare,
        this.#launch(this.clients[0]!.port),
      );
      await preparing.catch((error: unknown) => this.#fail(error));
    }
    for (const store of this.stores.values()) await store.keepOrigin();
    await this.#start();
  }

  /** Returns everything, the processes' memory included, to how it was before the first request. */
  async restart(): Promise<void> {
    this.#disconnect();
    await Promise.all(this.#replicas.splice(0).map((replica) => this.programs.stop(replica)));
    await Promise.all([...this.stores.values()].map((store) => store.renew()));
    await this.#start();
  }

  get isRunning(): boolean {
    return this.#replicas.length === this.plan.replicas && this.#replicas.every(({ life }) => life.running);
  }

  /** Whether the end of one of its processes has been told. */
  get hasEnded(): boolean {
    return this.#replicas.some(({ ending }) => ending !== undefined);
  }

  /** Says what is wrong with it, and shows its last output. */
  explain(trouble: string): string {
    return this.#replicas[0]!.explain(trouble);
  }

  get isQuiet(): boolean {
    return this.activity.isQuiet && this.#proxies.every((proxy) => proxy.isIdle);
  }

  /** Resolves once it is quiet. */
  settle(): Promise<void> {
    if (this.isQuiet) return Promise.resolve();
    return new Promise((resolve) => {
      const done = (): void => {
        this.activity.watchers.delete(look);
        clearTimeout(limit);
        resolve();
      };
      const look = (): void => void (this.isQuiet && done());
      const limit = setTimeout(done, SETTLE_MS);
      this.activity.watchers.add(look);
    });
  }

  async checkpoint(): Promise<Checkpoint> {
    await this.settle();
    return {
      start: this.starts,
      states: await Promise.all([...this.stores.values()].map((store) => store.checkpoint())),
    };
  }

  /** Starts a round. Overdue jobs run first, so that it undoes them too. It throws if only a restart can undo enough. */
  async restore({ start, states }: Checkpoint, round = PLAIN): Promise<void> {
    const { name } = this.plan;
    if (start !== this.starts) throw new Error(`${name} has restarted since that checkpoint`);
    this.activity.catchUp();
    await this.settle();
    this.activity.begin({ kind: "begin", ...round });
    const restored = await Promise.all([...this.stores.values()].map((store, at) => store.restore(states[at])));
    if (restored.includes(false)) throw new Error(`${name} has changed a table's columns or kept a lock`);
    await this.settle();
    if (!this.isRunning) throw new Error(await this.#lastWords());
  }

  async contents(options: ContentsOptions = {}): Promise<Table[]> {
    const read = async ([variable, store]: [string, Store]): Promise<Table[]> =>
      (await store.contents(options)).map((table) => ({ store: variable, kind: store.kind, ...table }));
    return (await Promise.all([...this.stores].map(read))).flat();
  }

  /** A sentence on the connections that were refused, if any were. */
  get refusals(): string {
    if (this.refused.size === 0) return "";
    const variables = [...this.stores.keys()].join(", ");
    return (
      `${this.plan.name} was refused a connection to ${[...this.refused].join(", ")}. ` +
      `If that is a store, it must take the address from ${variables}; if it is another host, name it in "allow".`
    );
  }

  async #addProxy(store: string, storePort: number): Promise<number> {
    const scheduling = (): Scheduling | undefined => this.scheduling;
    const proxy = new StoreProxy(await this.programs.port(), storePort, this.activity, {
      get scheduling() {
        return scheduling();
      },
      onCall: ({ access, subject }) => access.forEach((each) => this.#touched({ store, ...each }, subject)),
    });
    await proxy.listen();
    this.programs.atClose(() => proxy.close());
    this.#proxies.push(proxy);
    this.#settings.ports.push(proxy.port);
    return proxy.port;
  }

  #launch(port: number): { cwd: string; env: Environment } {
    const { environment } = this;
    const options = "NODE_OPTIONS" in environment ? environment["NODE_OPTIONS"] : process.env["NODE_OPTIONS"];
    const env = {
      // It would ask the registry, be refused, and be reported.
      npm_config_update_notifier: "false",
      NODE_COMPILE_CACHE: join(dirname(this.#settings.control), "compiled"),
      ...environment,
      PORT: `${port}`,
      NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)} ${options ?? ""}`,
      [SETTINGS]: JSON.stringify(this.#settings),
    };
    return { cwd: this.plan.cwd, env };
  }

  async #start(): Promise<void> {
    const { plan, activity } = this;
    const { listening } = this.#settings;
    this.starts++;
    this.isUsed = false;
    activity.begin(undefined);
    rmSync(listening, { recursive: true });
    mkdirSync(listening);
    for (const [at, { port }] of this.clients.entries()) {
      this.onProgress();
      const title = plan.replicas > 1 ? `${plan.name}'s replica ${at + 1}` : plan.name;
      const replica: Program = this.programs.start(title, plan.command, this.#launch(port), () =>
        this.scheduling?.ended(replica),
      );
      this.#replicas.push(replica);
      await this.#untilReady(replica, port).catch((error: unknown) => this.#fail(error));
    }
    await this.settle();
    activity.begin({ kind: "begin", ...PLAIN });
    this.initial = await this.checkpoint();
  }

  #untilReady(replica: Program, port: number): Promise<void> {
    const marks = (): string[] => readdirSync(this.#settings.listening);
    const earlier = marks();
    let [waited, idled, lookedAt] = [0, 0, performance.now()];
    return replica.ready(async () => {
      const listens = await isListening(port);
      const own = marks().filter((name) => !earlier.includes(name));
      const ports = own.filter((name) => /^\d+$/.test(name));
      const passed = performance.now() - lookedAt;
      lookedAt += passed;
      if (listens) waited += passed;
      if (ports.length > 0 && this.#proxies.every(({ isIdle }) => isIdle) && !isAwake([replica.life.child.pid!]))
        idled += passed;
      if (listens) {
        // Connections are kept, so all would stay with the first worker, and no race between workers could happen.
        const isPartial = own.some((name) => name.startsWith(STARTING)) && idled < IDLE_START_MS && waited < WORKERS_MS;
        return isPartial ? "some of its workers do not listen" : this.#lack(port);
      }
      const lack = `does not listen on ${LOOPBACK} at the port in PORT`;
      if (ports.length === 0) return `it ${lack}`;
      const trouble = `${lack}, but on ${ports.map((name) => (+name === port ? "another address" : name)).join(", ")}`;
      if (idled < IDLE_START_MS || this.plan.ready !== undefined) return `it ${trouble}`;
      throw new Error(replica.explain(`${trouble}. If it opens PORT later, give "ready" a path to wait for`));
    }, START_MS);
  }

  /** What keeps a replica that listens from being ready, if anything does. */
  async #lack(port: number): Promise<string | undefined> {
    const path = this.plan.ready;
    if (path === undefined) return undefined;
    return new Promise((resolve) => {
      get({ host: LOOPBACK, port, path, agent: false, signal: AbortSignal.timeout(SETTLE_MS) }, (response) => {
        resolve(response.destroy().statusCode! < 500 ? undefined : `${path} answers ${response.statusCode}`);
      }).on("error", (error) => resolve(`${path} does not answer: ${error.message}`));
    });
  }

  #fail(error: unknown): never {
    throw new Error(`${messageOf(error)}\n${this.refusals}`.trimEnd());
  }

  async #lastWords(): Promise<string> {
    const replica = this.#replicas.find(({ life }) => !life.running)!;
    await replica.life.ended();
    return replica.explain(replica.ending!);
  }

  #disconnect(): void {
    for (const { connections } of this.clients) connections.close();
  }

  #hear(report: Report, remote: Remote): void {
    for (const { address } of report.refused) this.refused.add(address);
    for (const use of report.synchronous) for (const access of accessOf(use)) this.#tell(access);
    for (const held of report.held) {
      if (held.kind === "file") for (const access of accessOf(held)) this.#touched(access);
      if (!this.scheduling?.hold(held, remote)) remote.tell({ kind: "release", id: held.id });
    }
    this.scheduling?.hear(report, remote);
  }

  /** Hears of what can be a step. */
  #touched(access: StoreAccess, subject?: string): void {
    if (this.scheduling || this.requests > 0) this.reached.add(access.store);
    this.scheduling?.touched(access, subject);
    this.#tell(access);
  }

  #tell(access: StoreAccess): void {
    for (const hear of this.onAccess) hear(access);
  }
}

const accessOf = ({ store, paths, writes }: FileUse): StoreAccess[] =>
  paths.map((path) => ({ store, resource: `fs:${path}`, writes }));
