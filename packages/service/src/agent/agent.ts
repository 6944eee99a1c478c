/** The part of Inquest that lives in each of a service's processes. It says when the process is quiet, and holds steps. */
import { createHook } from "node:async_hooks";
import { connect, type Socket } from "node:net";
import { lineOf, noteStack } from "./lines.js";
import {
  BACKGROUND,
  type Failure,
  type Held,
  type Order,
  type Origin,
  receive,
  type Report,
  send,
  type Settings,
} from "./messages.js";
import { assign, currentOwner, type Owner } from "./owners.js";
import { Sockets } from "./sockets.js";
import { type Timeout, Timers } from "./timers.js";
import { Work } from "./work.js";

type News = Pick<Report, "writes" | "held" | "cleared" | "performed" | "refused">;
type Unnumbered<T> = T extends unknown ? Omit<T, "id"> : never;

interface Holding {
  release(failure?: Failure): void;
  perform?: (() => void) | undefined;
}

/** Work that has not ended by now, such as a child process that is meant to stay, is no longer waited for. */
const PATIENCE_MS = 3000;

const { setImmediate, setTimeout, clearTimeout } = globalThis;
const noNews = (): News => ({ writes: [], held: [], cleared: [], performed: [], refused: [] });

export class Agent {
  /** Counts the `begin` orders. Before the first, the service is starting and nothing is held. */
  round = 0;
  news = noNews();
  /** Work under way that only the patches know of. */
  jobs = 0;
  readonly #control: Socket;
  readonly #work = new Work();
  readonly #timers = new Timers(this);
  readonly #sockets: Sockets;
  readonly #held = new Map<number, Holding>();
  #lastId = 0;
  #heard = 0;
  #serves = false;
  #wantsLines = false;
  /** What the last report said of its state. */
  #said = "";
  #isLookDue = false;
  #isSettingOwnTimer = false;
  #patience: NodeJS.Timeout | undefined;

  constructor(readonly settings: Settings) {
    this.#control = connect(settings.control).unref();
    // Inquest has gone, and this process is about to be killed.
    this.#control.on("error", () => undefined);
    receive<Order>(this.#control, (order) => this.#obey(order));
    this.#sockets = new Sockets(this);
    // A listener that starts anything would otherwise be called for ever, since each look revives the event loop.
    process.prependListener("beforeExit", () => (this.#isLookDue = true));
    createHook({ init: this.#init, before: this.#before }).enable();
  }

  /** Whether this is a request of the present round. */
  serves(owner: Owner | undefined): owner is Owner {
    return this.round > 0 && owner?.round === this.round;
  }

  /** From now on Inquest waits for this process. */
  join(): void {
    this.#serves = true;
  }

  /** Whose work the running code is. What an earlier round's request still does is background. */
  origin(hasClient = false): Origin {
    const owner = currentOwner();
    if (!this.serves(owner)) return { owner: owner && BACKGROUND };
    return { owner: owner.name, frame: this.#wantsLines ? lineOf(owner, this.settings.cwd, hasClient) : undefined };
  }

  /** Tells Inquest of something that waits for its word, and returns its number. */
  hold(held: Unnumbered<Held>, release: Holding["release"], perform?: () => void): number {
    const id = ++this.#lastId;
    this.join();
    this.#held.set(id, { release, perform });
    this.news.held.push({ ...held, id });
    return id;
  }

  clear(id: number): void {
    this.#held.delete(id);
    this.news.cleared.push(id);
  }

  /** It is told at once, since the process may die of it. */
  refuse(address: string): void {
    this.news.refused.push({ address, ...this.origin(true) });
    this.#report(false);
  }

  /** A timer of our own, which is never held. */
  after(milliseconds: number, callback: () => void): NodeJS.Timeout {
    this.#isSettingOwnTimer = true;
    const timer = setTimeout(callback, milliseconds).unref();
    this.#isSettingOwnTimer = false;
    return timer;
  }

  readonly #init = (id: number, type: string, _trigger: number, resource: object): void => {
    const owner = currentOwner();
    if (owner) assign(owner, resource);
    if (type === "Timeout" && !this.#isSettingOwnTimer) this.#timers.watch(resource as Timeout, owner);
    if (!this.serves(owner)) return;
    if (type !== "PROMISE") this.#work.began(id, type, resource);
    if (this.#wantsLines) noteStack(owner);
  };

  readonly #before = (id: number): void => {
    this.#work.calledBack(id);
    if (this.#isLookDue) return;
    this.#isLookDue = true;
    assign(undefined, setImmediate(this.#look));
  };

  /** Runs after each turn of the event loop in which anything happened. */
  readonly #look = (): void => {
    const isBusy = this.#timers.look() || this.jobs > 0 || this.#sockets.isBusy || this.#work.isBusy;
    if (isBusy) this.#patience ??= this.after(PATIENCE_MS, this.#stopWaiting);
    else if (this.#patience) {
      clearTimeout(this.#patience);
      this.#patience = undefined;
    }
    this.#report(!isBusy);
    this.#isLookDue = false;
  };

  readonly #stopWaiting = (): void => {
    this.#patience = undefined;
    this.#work.stopWaiting();
    this.#sockets.stopWaiting();
  };

  #report(quiet: boolean): void {
    const { news } = this;
    const links = this.#sockets.changes();
    const state = `${quiet} ${this.#heard} ${this.#serves}`;
    if (state === this.#said && links.length === 0 && Object.values(news).every((list) => list.length === 0)) return;
    this.#said = state;
    this.news = noNews();
    send(this.#control, { quiet, heard: this.#heard, serves: this.#serves, links, ...news });
  }

  #obey(order: Order): void {
    this.#heard++;
    this.#isLookDue = false;
    this.#before(-1);
    if (order.kind === "begin") {
      this.round++;
      this.#wantsLines = order.lines;
    }
    if (order.kind === "begin" || order.kind === "catch-up") return this.#timers.catchUp();
    const held = this.#held.get(order.id);
    if (order.kind === "perform") return held?.perform?.();
    this.#held.delete(order.id);
    held?.release(order.failure);
  }
}
