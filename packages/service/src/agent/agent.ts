/** The part of Inquest that lives in each of a service's processes. It says when the process is quiet, and holds steps. */
import { createHook } from "node:async_hooks";
import Module from "node:module";
import { connect, type Socket } from "node:net";
import {
  carryContexts,
  isKnownResource,
  type JobGate,
  keepStacks,
  onResource,
  outside,
  patchFiles,
  patchJobs,
  watchJob,
} from "#runner/node";
import { fileGateOf } from "./files.js";
import { jobGateOf } from "./jobs.js";
import { lineHere } from "./lines.js";
import {
  BACKGROUND,
  type Failure,
  type Held,
  type Order,
  type Origin,
  receive,
  send,
  type Settings,
} from "./messages.js";
import { currentOwner, type Owner } from "./owners.js";
import type { News, ProcessState, Unnumbered } from "./process-state.js";
import { Sockets } from "./sockets.js";
import { type Timeout, Timers } from "./timers.js";
import { Work } from "./work.js";

interface Holding {
  release(failure?: Failure): void;
  perform?: (() => void) | undefined;
}

/** Work that has not ended by now, such as a child process that is meant to stay, is no longer waited for. */
const PATIENCE_MS = 3000;

/** These call back whenever they like, and owe nothing. */
const LISTENER = /^(?:FSEVENTWRAP|STATWATCHER|UDP\w+)$/;

const { setImmediate, setTimeout, clearTimeout } = globalThis;
const noNews = (): News => ({ writes: [], held: [], cleared: [], performed: [], synchronous: [], refused: [] });

export class Agent implements ProcessState {
  round = 0;
  news = noNews();
  readonly work = new Work();
  readonly #control: Socket;
  readonly #jobs: JobGate = jobGateOf(this);
  readonly #timers = new Timers(this);
  readonly #sockets: Sockets;
  readonly #held = new Map<number, Holding>();
  #lastId = 0;
  #heard = 0;
  #heardAtReport = 0;
  #serves = false;
  #isLive = false;
  /** Set while lines are asked for. */
  #dropStacks: (() => void) | undefined;
  /** What the last report said of its state. */
  #said = "";
  #isLookDue = false;
  #isEnding = false;
  #patience: NodeJS.Timeout | undefined;

  constructor(readonly settings: Settings) {
    this.#control = connect(settings.control).unref();
    // Inquest has gone, and this process is about to be killed.
    this.#control.on("error", () => undefined);
    receive<Order>(this.#control, (order) => this.#obey(order));
    this.#sockets = new Sockets(this);
    // A listener that starts anything would otherwise be called for ever, since each look revives the event loop.
    process.prependListener("beforeExit", () => (this.#isEnding = this.#isLookDue = true));
    patchFiles(fileGateOf(this));
    patchJobs(this.#jobs);
    onResource(this.#began);
    carryContexts();
    createHook({ before: this.#lookSoon }).enable();
  }

  serves(owner: Owner | undefined): owner is Owner {
    return this.round > 0 && owner?.round === this.round && owner.name !== BACKGROUND;
  }

  get holdsJobs(): boolean {
    return this.round > 0 && this.#serves && !this.#isLive;
  }

  join(): void {
    this.#serves = true;
  }

  origin(hasClient = false): Origin {
    const owner = currentOwner();
    return {
      owner: owner?.round === this.round ? owner.name : undefined,
      frame: this.#dropStacks && lineHere(this.settings.cwd, hasClient),
    };
  }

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

  readonly #began = (id: number, type: string, resource: object): void => {
    if (type === "TickObject" || type === "Immediate") return;
    const owner = currentOwner();
    if (type === "Timeout") return this.#timers.watch(resource as Timeout, owner);
    if (watchJob(this.#jobs, id, type, resource) || !this.serves(owner)) return;
    if (type === "PROCESSWRAP" || !(isKnownResource(type, resource) || LISTENER.test(type))) this.work.beginUnseen(id);
  };

  readonly #lookSoon = (): void => {
    if (this.#isLookDue) return;
    this.#isLookDue = true;
    outside(() => setImmediate(this.#look));
  };

  /** Runs after each turn of the event loop in which anything happened. */
  readonly #look = (): void => {
    const isBusy = this.#timers.look() || this.#sockets.isBusy || this.work.isBusy;
    if (isBusy || this.work.hasUnseen) this.#patience ??= setTimeout(this.#stopWaiting, PATIENCE_MS).unref();
    else if (this.#patience) {
      clearTimeout(this.#patience);
      this.#patience = undefined;
    }
    if (this.#held.size > 0 || this.#timers.keepsAlive) this.#control.ref();
    else this.#control.unref();
    this.#report(!isBusy);
    this.#isLookDue = false;
  };

  readonly #stopWaiting = (): void => {
    this.#patience = undefined;
    this.work.stopWaiting();
    this.#sockets.stopWaiting();
  };

  #report(quiet: boolean): void {
    const { news } = this;
    const hasNews = Object.values(news).some((list) => list.length > 0);
    // Inquest waits anyway for what it has sent, so only work that began by itself is worth a message.
    if (!quiet && !hasNews && (this.#heard > this.#heardAtReport || this.#sockets.hasRead)) return;
    this.#heardAtReport = this.#heard;
    const links = this.#sockets.changes();
    const [heard, serves, hasUnseenWork] = [this.#heard, this.#serves, this.work.hasUnseen];
    const { isOverdue } = this.#timers;
    const state = `${quiet} ${heard} ${serves} ${hasUnseenWork} ${isOverdue}`;
    if (state === this.#said && links.length === 0 && !hasNews) return;
    this.#said = state;
    this.news = noNews();
    send(this.#control, { quiet, heard, serves, hasUnseenWork, isOverdue, links, ...news });
  }

  #obey(order: Order): void {
    this.#heard++;
    if (this.#isEnding) this.#isEnding = this.#isLookDue = false;
    this.#lookSoon();
    if (order.kind === "catch-up") return this.#timers.catchUp();
    if (order.kind === "begin") {
      // The process will be killed, and the next start should not compile everything again.
      if (this.round++ === 0) (Module as { flushCompileCache?(): void }).flushCompileCache?.();
      this.#isLive = order.isLive;
      this.#dropStacks?.();
      this.#dropStacks = order.lines ? keepStacks() : undefined;
      return void (order.isLive && this.#timers.catchUp());
    }
    const held = this.#held.get(order.id);
    if (order.kind === "perform") return held?.perform?.();
    this.#held.delete(order.id);
    held?.release(order.failure);
  }
}
