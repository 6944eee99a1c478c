/** Tells a request that waits for another task from one that is only slow, by asking the server. */
import type { Status } from "../../kernel/source.js";
import { Step } from "../../kernel/step.js";
import { listeningTime } from "../../node/real.js";
import type { Blockers, Question } from "../../protocols/index.js";
import { outside, type RunContext } from "../scope.js";
import { PATIENCE_MS, PAUSE_MS, type Server, type WatchedConnection } from "./server.js";
import type { Exchange } from "./transport.js";

/** A statement that the server says is running, such as `pg_sleep` or a deadlock's victim, is waited for this long. */
const RUNNING_MS = 4000;
/** Most statements have returned by then, and need no question. */
const FIRST_QUESTION_MS = 2;
/** A server may take two connections' commands in either order, so only a second answer shows that it took the first. */
const ROUND_TRIPS = 2;

/** What is known of a request since its server last changed. */
interface Wait {
  version: number;
  since: number;
  askedAt: number;
  answers: number;
  isBlocked: boolean;
}

export class Blocking {
  readonly #waits = new WeakMap<Exchange, Wait>();
  /** For a blocking read with a timeout: whether that has passed on the virtual clock, and the server has been told. */
  readonly #timeouts = new WeakMap<Exchange, "pending" | "due" | "told">();

  constructor(private readonly run: RunContext) {}

  isBlocked({ owed: [first], server }: WatchedConnection): boolean {
    const wait = first && this.#waits.get(first);
    return wait?.version === server.version && wait.isBlocked;
  }

  /** The status of the first request that a connection is owed a reply to. */
  statusOf(connection: WatchedConnection, silence: number, patience: number): Status {
    const { server } = connection;
    const exchange = connection.owed[0]!;
    const now = listeningTime();
    const earlier = this.#waits.get(exchange);
    const isFirst = earlier === undefined;
    const wait =
      earlier?.version === server.version
        ? earlier
        : { version: server.version, since: now, askedAt: isFirst ? now : 0, answers: 0, isBlocked: false };
    this.#waits.set(exchange, wait);
    if (exchange.request.awaits === "event") return this.#statusOfRead(connection, exchange, wait, silence);
    if (wait.isBlocked && exchange.recorded) exchange.recorded.wasBlocked = true;
    if (wait.isBlocked) return "listening";

    const waiters = exchange.scope?.call?.waiters;
    const session = connection.protocol === "redis" ? undefined : connection.decoder.conversation?.session?.();
    const first = waiters || hasRival(connection) ? FIRST_QUESTION_MS : PAUSE_MS;
    const isDue = now - wait.askedAt >= Math.max(first, (now - wait.since) / 2);
    if (isDue && waiters) this.#count(waiters, server, wait);
    else if (isDue && session !== undefined && server.mayAsk) this.#askAbout(session, server, wait);
    // Only a server that has locks may be woken by another's request.
    const waited = session === undefined && !waiters ? silence : Math.min(silence, now - wait.since);
    return waited < (wait.answers > 0 ? RUNNING_MS : patience) ? "working" : "waiting";
  }

  #askAbout(session: number, server: Server, wait: Wait): void {
    const sessionOf = (each: WatchedConnection): number[] => [each.decoder.conversation?.session?.() ?? []].flat();
    const all = [...server.connections];
    const rests = ({ owed, awaitsCommit }: WatchedConnection): boolean => owed.length === 0 || awaitsCommit;
    const sessions = all.filter((each) => !rests(each)).flatMap(sessionOf);
    const resting = new Set(all.filter(rests).flatMap(sessionOf));
    const hear = (blockers: Blockers | null): void => {
      if (!blockers) return void (server.mayAsk = false);
      wait.answers++;
      wait.isBlocked = waitsForUs(session, blockers, resting);
    };
    if (ask(server, { kind: "blockers", sessions }, hear)) wait.askedAt = listeningTime();
  }

  /** A control's `waiters` counts the calls that wait for a lock. If it throws, silence decides. */
  #count(waiters: () => number | PromiseLike<number>, server: Server, wait: Wait): void {
    const out = [...server.connections].filter(({ owed }) => owed[0]?.scope?.call?.waiters === waiters).length;
    wait.askedAt = Infinity;
    const hear = (count: number): void => {
      Object.assign(wait, { answers: wait.answers + 1, isBlocked: count >= out, askedAt: listeningTime() });
      this.run.kernel.changed();
    };
    outside(
      () =>
        void Promise.resolve()
          .then(waiters)
          .then(hear, () => undefined),
    );
  }

  #statusOfRead(connection: WatchedConnection, exchange: Exchange, wait: Wait, silence: number): Status {
    const { server } = connection;
    const { timeout = Infinity } = exchange.request;
    const state = this.#timeouts.get(exchange);
    if (state === "due" || state === "told") {
      const session = connection.decoder.conversation?.session?.();
      if (state === "due" && session && ask(server, { kind: "time out", session }))
        this.#timeouts.set(exchange, "told");
      return silence < timeout + PATIENCE_MS ? "working" : "waiting";
    }
    if (!wait.isBlocked && wait.answers < ROUND_TRIPS) {
      const isAsking = [...server.connections].some((each) => each.isAsking);
      if (isAsking || ask(server, { kind: "blockers", sessions: [] }, () => wait.answers++)) return "working";
      if (listeningTime() - wait.since < PAUSE_MS) return "working";
    }
    wait.isBlocked = true;
    if (!state && timeout < Infinity && exchange.scope?.run === this.run) this.#setTimeout(exchange, timeout);
    return "listening";
  }

  /** The clock must not pass a blocking read's timeout before the read has ended. */
  #setTimeout(exchange: Exchange, delay: number): void {
    const { task } = exchange.scope!;
    const fire = (): void => void this.#timeouts.set(exchange, "due");
    const name = "the timeout of a blocking read";
    const step = new Step(task, "timer", name, task.nth(name), { mortal: false, hasRef: () => false, fire });
    this.#timeouts.set(exchange, "pending");
    this.run.kernel.offer(Object.assign(step, { delay: Math.ceil(delay), isForced: true }));
  }
}

/** Whether another connection is likely to hold a lock. One that is idle may still hold an advisory one. */
function hasRival(connection: WatchedConnection): boolean {
  for (const each of connection.server.connections)
    if (each !== connection && (each.awaitsCommit || each.decoder.conversation?.isInTransaction?.())) return true;
  return false;
}

/** Asks over a connection that is free. One with no transaction comes first, since there the question leaves no trace. */
function ask({ connections }: Server, question: Question, hear?: (blockers: Blockers | null) => void): boolean {
  const all = [...connections];
  const isClean = ({ decoder }: WatchedConnection): boolean => !decoder.conversation?.isInTransaction?.();
  return [...all.filter(isClean), ...all.filter((each) => !isClean(each))].some((each) => each.ask(question, hear));
}

/**
 * Whether a session waits, perhaps through others, for one of ours that is `resting`. A running statement's lock, a
 * stranger's and a deadlock may all end with no step of ours. MySQL does not say who holds some locks, and gives 0.
 */
function waitsForUs(session: number, blockers: Blockers, resting: ReadonlySet<number>): boolean {
  const reached = new Set(blockers.get(session));
  for (const each of reached) for (const next of blockers.get(each) ?? []) reached.add(next);
  return !reached.has(session) && [...reached].some((each) => !blockers.has(each) && (each === 0 || resting.has(each)));
}
