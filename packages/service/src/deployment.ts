/** A service's processes and stores. One serves many runs. Everything here is in real time. */
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isListening, LOOPBACK } from "#drivers";
import { messageOf } from "#evidence";
import type { Access } from "#runner";
import { Activity, type Remote } from "./activity.js";
import { type Held, type Origin, type Report, SETTINGS, type Settings } from "./agent/messages.js";
import type { Connection } from "./interim.js";
import type { Plan } from "./options.js";
import type { Environment, Program, Programs } from "./programs.js";
import { StoreProxy } from "./store-proxy.js";
import { openStore } from "./stores/open.js";
import type { ContentsOptions, Store, Table } from "./stores/store.js";

/** The state of every store at one moment. It is good until the service restarts. */
export interface Checkpoint {
  readonly start: number;
  readonly states: readonly unknown[];
}

/** Who decides on the service's traffic while a run is under way. With none, everything passes. */
export interface Scheduling {
  pass(store: string, connection: Connection, bytes: Buffer, origin: Origin): void;
  /** Says whether it takes charge. */
  hold(held: Held, remote: Remote): boolean;
  ended(program: Program): void;
}

export interface StoreAccess extends Access {
  store: string;
}

const PRELOAD = fileURLToPath(new URL("agent/preload.js", import.meta.url));
/** Within the two minutes that `world.once` allows. */
const START_MS = 90_000;
/** A service that is never quiet, or whose job waits for a lock, is left to itself after this long. */
const SETTLE_MS = 3000;
/** With requests waiting and nothing else happening for this long, they may be waiting for a scheduled job. */
const STALLED_MS = 25;

export class Deployment {
  readonly stores = new Map<string, Store>();
  /** Each replica's. They outlast a restart. */
  readonly ports: number[] = [];
  readonly activity = new Activity(() => this.#replicas.map(({ life }) => life.child.pid!));
  /** The addresses that it has been refused. */
  readonly refused = new Set<string>();
  /** The stores' variables, and what `env` adds. */
  environment: Environment = {};
  /** How often the processes have started. */
  starts = 0;
  /** Requests whose response has not ended. */
  requests = 0;
  /** The state that start-up left. */
  initial!: Checkpoint;
  scheduling: Scheduling | undefined;
  readonly onAccess = new Set<(access: StoreAccess) => void>();
  readonly #proxies: StoreProxy[] = [];
  #replicas: Program[] = [];
  #settings!: Settings;
  #stalled: NodeJS.Timeout | undefined;

  constructor(
    readonly plan: Plan,
    private readonly programs: Programs,
  ) {
    this.activity.listeners.add((report, remote) => this.#hear(report, remote));
    this.activity.watchers.add(() => this.requests > 0 && this.#stalled?.refresh());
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
    this.#stalled = setTimeout(() => this.#catchUpIfStalled(), STALLED_MS).unref();
    programs.atClose(() => activity.close());

    const addresses: Record<string, string> = {};
    for (const storePlan of plan.stores) {
      const { variable } = storePlan;
      const store = await openStore(programs, storePlan);
      this.stores.set(variable, store);
      if (store.port === undefined) addresses[variable] = settings.folders[variable] = store.address();
      else addresses[variable] = store.address(await this.#addProxy(variable, store.port));
    }
    while (this.ports.length < plan.replicas) this.ports.push(await programs.port());
    this.environment = { ...(typeof plan.env === "function" ? plan.env(addresses) : plan.env), ...addresses };

    mkdirSync(listening);
    if (plan.prepare) {
      const preparing = programs.run(`${plan.name}'s prepare command`, plan.prepare, this.#launch(this.ports[0]!));
      await preparing.catch((error: unknown) => this.#fail(error));
    }
    for (const store of this.stores.values()) await store.keepOrigin();
    await this.#start();
  }

  /** Returns everything, the processes' memory included, to how it was before the first request. */
  async restart(): Promise<void> {
    await Promise.all(this.#replicas.splice(0).map((replica) => this.programs.stop(replica)));
    await Promise.all([...this.stores.values()].map((store) => store.renew()));
    await this.#start();
  }

  get isRunning(): boolean {
    return this.#replicas.length === this.plan.replicas && this.#replicas.every(({ life }) => life.running);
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

  /** Says false if only a restart can undo what the service has done. Overdue jobs run first, so that it undoes them too. */
  async restore({ start, states }: Checkpoint, lines = false): Promise<boolean> {
    if (start !== this.starts) throw new Error(`${this.plan.name} has restarted since that checkpoint`);
    this.activity.begin({ kind: "begin", lines });
    await this.settle();
    const restored = await Promise.all([...this.stores.values()].map((store, at) => store.restore(states[at])));
    return restored.every(Boolean);
  }

  async contents(options: ContentsOptions = {}): Promise<Table[]> {
    await this.settle();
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
    const isScheduled = (): boolean => this.scheduling !== undefined;
    const proxy = new StoreProxy(await this.programs.port(), storePort, this.activity, {
      get schedules() {
        return isScheduled();
      },
      pass: (connection, bytes, origin) =>
        this.scheduling ? this.scheduling.pass(store, connection, bytes, origin) : connection.fromClient(bytes),
      touched: (accesses) => accesses.forEach((access) => this.#touched({ store, ...access })),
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
    activity.begin(undefined);
    rmSync(listening, { recursive: true });
    mkdirSync(listening);
    for (const [at, port] of this.ports.entries()) {
      const title = plan.replicas > 1 ? `${plan.name}'s replica ${at + 1}` : plan.name;
      const replica: Program = this.programs.start(title, plan.command, this.#launch(port), () =>
        this.scheduling?.ended(replica),
      );
      this.#replicas.push(replica);
      await replica.ready(() => this.#lack(port), START_MS).catch((error: unknown) => this.#fail(error));
    }
    await this.settle();
    activity.begin({ kind: "begin", lines: false });
    this.initial = await this.checkpoint();
  }

  /** What keeps a replica from being ready, if anything does. */
  async #lack(port: number): Promise<string | undefined> {
    const path = this.plan.ready;
    if (!(await isListening(port))) {
      const others = readdirSync(this.#settings.listening).filter(
        (name) => /^\d+$/.test(name) && !this.ports.includes(+name),
      );
      return `it does not listen on ${LOOPBACK} at the port in PORT${others.length > 0 ? `, but on ${others.join(", ")}` : ""}`;
    }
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

  #hear({ held, refused }: Report, remote: Remote): void {
    for (const { address } of refused) this.refused.add(address);
    for (const each of held) {
      if (each.kind === "file") for (const access of accessOf(each)) this.#touched({ store: each.store, ...access });
      if (!this.scheduling?.hold(each, remote)) remote.tell({ kind: "release", id: each.id });
    }
  }

  #touched(access: StoreAccess): void {
    for (const hear of this.onAccess) hear(access);
  }

  #catchUpIfStalled(): void {
    if (this.requests > 0 && this.activity.isQuiet) this.activity.tellAll({ kind: "catch-up" });
  }
}

export const accessOf = ({ paths, writes }: Held & { kind: "file" }): Access[] =>
  paths.map((path) => ({ resource: `fs:${path}`, writes }));
