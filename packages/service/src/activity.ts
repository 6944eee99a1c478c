/**
 * Knows when a service is quiet: each of its agents says so, and both ends of each connection agree on its bytes, so
 * that none is on the way. Nothing here depends on a guess at how long the service takes.
 */
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { type LinkState, type Order, receive, type Report, send, type Write } from "./agent/messages.js";
import { untilAsleep } from "./sleep-check.js";

/** An agent, as seen from here. */
export class Remote {
  quiet = true;
  serves = false;
  heard = 0;
  hasUnseenWork = false;
  isOverdue = false;
  #told = 0;

  constructor(private readonly socket: Socket) {}

  get isBusy(): boolean {
    return this.serves && (!this.quiet || this.heard < this.#told);
  }

  tell(order: Order): void {
    this.#told++;
    send(this.socket, order);
  }
}

/** A connection between this process and the service. */
export class Link {
  socket: Socket | undefined;
  /** The far end, if an agent holds it. */
  far: (LinkState & { remote: Remote }) | undefined;
  /** Whose the bytes are that have not been passed on. */
  writes: Write[] = [];
  /** With no agent: how many bytes had crossed when the service was last seen asleep. */
  sleptAt: number | undefined;
  /** Hears that more is known of it. */
  onNews: (() => void) | undefined;

  get crossed(): number {
    return this.socket!.bytesRead + this.socket!.bytesWritten;
  }

  get needsSleepCheck(): boolean {
    return !this.far && this.socket !== undefined && this.sleptAt !== this.crossed;
  }

  get isMoving(): boolean {
    const { socket, far } = this;
    if (!socket || !far) return !socket || this.needsSleepCheck;
    // It has yet to learn that our end is gone.
    if (socket.destroyed) return true;
    const isRead = far.read === socket.bytesWritten || far.state === "paused";
    return !isRead || far.written !== socket.bytesRead || far.state === "closed";
  }
}

export interface ActivityUser {
  pids(): number[];
  /** Hears of each report, before it counts towards quiet. */
  hear(report: Report, remote: Remote): void;
  lost(remote: Remote): void;
}

/** A far end that has not closed this long after ours is being kept half open. */
const CLOSING_MS = 1000;

export class Activity {
  /** Each hears that the service may have become quiet. */
  readonly watchers = new Set<() => void>();
  /** The ports of the proxies. A connection to one is on its way even before it is accepted. */
  readonly ports: number[] = [];
  readonly #remotes = new Set<Remote>();
  readonly #links = new Map<string, Link>();
  readonly #server = createServer((socket) => this.#greet(socket));
  /** The last `begin`, for a process that starts later. */
  #begin: Order | undefined;
  #isChecking = false;

  constructor(private readonly user: ActivityUser) {}

  async listen(path: string): Promise<void> {
    await once(this.#server.listen(path).unref(), "listening");
  }

  close(): void {
    this.#server.close();
  }

  get hasAgents(): boolean {
    return this.#remotes.size > 0;
  }

  get isQuiet(): boolean {
    let [isQuiet, hasUnseenLinks] = [true, false];
    for (const link of this.#links.values()) {
      if (link.needsSleepCheck) void this.#checkSleep();
      isQuiet &&= !link.isMoving;
      hasUnseenLinks ||= !link.far;
    }
    // An addon with connections of its own may be waiting for a statement that we hold. Only its sleep shows that.
    for (const remote of this.#remotes) isQuiet &&= !remote.isBusy && (!remote.hasUnseenWork || hasUnseenLinks);
    return isQuiet;
  }

  /** How many processes have listened on a port or used a store. */
  get serving(): number {
    return [...this.#remotes].filter(({ serves }) => serves).length;
  }

  /** Starts a round, or with nothing says that the service is starting again. */
  begin(order: (Order & { kind: "begin" }) | undefined): void {
    this.#begin = order;
    if (order) for (const remote of this.#remotes) remote.tell(order);
  }

  /** Lets the jobs that are overdue run. */
  catchUp(): void {
    for (const remote of this.#remotes) if (remote.isOverdue) remote.tell({ kind: "catch-up" });
  }

  /** Counts the bytes of our end of a connection. */
  add(name: string, socket: Socket): Link {
    const link = this.#linkNamed(name);
    link.socket = socket;
    const forget = (): void => {
      if (this.#links.get(name) === link) this.#links.delete(name);
      this.changed();
    };
    socket.on("end", () => process.nextTick(forget));
    socket.on("close", () => {
      const isKnown = socket.readableEnded || link.far?.state !== "open";
      if (isKnown) forget();
      else setTimeout(forget, CLOSING_MS).unref();
    });
    return link;
  }

  changed(): void {
    for (const watcher of this.watchers) watcher();
  }

  #linkNamed(name: string): Link {
    return this.#links.get(name) ?? this.#links.set(name, new Link()).get(name)!;
  }

  #greet(socket: Socket): void {
    const remote = new Remote(socket.unref());
    this.#remotes.add(remote);
    if (this.#begin) remote.tell(this.#begin);
    receive<Report>(socket, (report) => this.#hear(report, remote));
    socket.on("error", () => undefined);
    socket.on("close", () => {
      this.#remotes.delete(remote);
      for (const [name, { far }] of this.#links)
        if (far?.remote === remote) this.#update({ ...far, link: name, state: "closed" });
      this.user.lost(remote);
      this.changed();
    });
  }

  #hear(report: Report, remote: Remote): void {
    const { quiet, heard, serves, hasUnseenWork, isOverdue } = report;
    Object.assign(remote, { quiet, heard, serves, hasUnseenWork, isOverdue });
    if (hasUnseenWork) for (const link of this.#links.values()) if (link.sleptAt !== undefined) link.sleptAt = -1;
    for (const state of report.links) this.#update({ ...state, remote });
    for (const write of report.writes) this.#links.get(write.link)?.writes.push(write);
    this.user.hear(report, remote);
    for (const { link } of report.links) this.#links.get(link)?.onNews?.();
    this.changed();
  }

  #update(far: NonNullable<Link["far"]>): void {
    // A connection that we have already seen end must not be waited for again.
    if (!far.isNew && !this.#links.has(far.link)) return;
    const link = this.#linkNamed(far.link);
    link.far = far;
    // Our end of a client's connection is known before the service hears of it, so this one is none of ours.
    const isForeign = !link.socket && !this.ports.includes(Number(far.link.split(">")[1]));
    if (isForeign || ((link.socket?.destroyed ?? true) && far.state === "closed")) this.#links.delete(far.link);
  }

  async #checkSleep(): Promise<void> {
    if (this.#isChecking) return;
    this.#isChecking = true;
    const links = [...this.#links.values()].filter((link) => link.needsSleepCheck);
    const crossed = links.map((link) => link.crossed);
    await untilAsleep(this.user.pids, () => links.some((link) => !link.far && !link.socket!.destroyed));
    this.#isChecking = false;
    for (const [at, link] of links.entries()) {
      link.sleptAt = crossed[at];
      link.onNews?.();
    }
    this.changed();
  }
}
