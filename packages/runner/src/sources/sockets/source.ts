/** Sockets as a source of steps: says whether something is about to come on any connection. */
import { busier, type Status, type StepSource } from "../../kernel/source.js";
import { listeningTime } from "../../node/real.js";
import { forgetServerErrors } from "../../record/outcomes.js";
import type { RunContext } from "../scope.js";
import { Blocking } from "./blocking.js";
import { Postponed } from "./postponed.js";
import { connections, PATIENCE_MS, PAUSE_MS, type WatchedConnection } from "./server.js";
import { UserLines } from "../user-lines.js";

/** A write that no reply is owed to may still be answered. For this long, no timer passes that answer. */
const UNANSWERED_MS = 2000;

/** A run with no connection has no need of this source, which makes each step wait for a turn of the event loop. */
export function beginSockets(run: RunContext): void {
  forgetServerErrors();
  if (run.isVirtual && connections.size > 0 && [...connections].some(({ protocol }) => protocol !== "http"))
    run.source(Sockets);
}

/** Connections that can wake nobody must not hide a deadlock. Returns a function that undoes this. */
export function unrefIdleConnections(): () => void {
  const idle = [...connections].filter(({ isIdle, listens, owed }) => isIdle && !listens && !owed[0]?.request.call);
  for (const { transport } of idle) transport.keepAlive?.(false);
  return () => idle.forEach(({ transport }) => transport.keepAlive?.(true));
}

export class Sockets implements StepSource {
  readonly #blocking: Blocking;
  /** For each listener, its server's version when it last had all its pushes. */
  readonly #heard = new Map<WatchedConnection, number>();
  /** Calls of a client that runs in real time, such as `fetch`, that have not settled, and when one last moved. */
  readonly #realCalls = { open: 0, activeAt: 0 };

  constructor(private readonly run: RunContext) {
    this.#blocking = new Blocking(run);
    if (run.recorder.locates) run.source(UserLines);
  }

  status(): Status {
    const now = listeningTime();
    let status = this.#statusOfRealCalls(now);
    for (const connection of connections) {
      this.#tidy(connection);
      status = busier(status, this.#statusOf(connection, now - connection.activeAt));
    }
    if (status === "working") return status;
    // Connections that open together get ready in the order of their opening, however fast the server is with each.
    for (const connection of connections) if (connection.passChatter()) return "working";
    return this.run.kernel.script ? busier(status, this.run.source(Postponed).sendNext()) : status;
  }

  close(): void {
    for (const connection of connections) connection.release();
  }

  /** Waits for a real-time client until it has made its request, and again once it has the reply. */
  beginRealCall(): () => void {
    const calls = this.#realCalls;
    calls.open++;
    calls.activeAt = listeningTime();
    return () => void (calls.open--, this.run.kernel.changed());
  }

  #statusOfRealCalls(now: number): Status {
    const calls = this.#realCalls;
    if (calls.open === 0) return "quiet";
    const used = [...connections].filter(({ writer }) => writer.isReal && writer.scope?.run === this.run);
    const busy = used.filter((each) => !each.isIdle || each.isStreaming || each.listens);
    if (busy.length >= calls.open) calls.activeAt = now;
    return busy.length >= calls.open ? "listening" : now - calls.activeAt < PATIENCE_MS ? "working" : "waiting";
  }

  /** A crash, or the end of the run, must leave no request held and no lock taken. */
  #tidy(connection: WatchedConnection): void {
    const isOver = this.run.phase === "cleanup";
    if (isOver) connection.release();
    const owner = connection.transactionOwner;
    // A controlled client sees its caller fail, and rolls back by itself.
    if (owner?.run !== this.run || !owner.task.dead || (owner.call && !isOver) || connection.holdsRequests) return;
    if (connection.ask({ kind: "roll back" }, () => connection.server.version++))
      connection.transactionOwner = undefined;
  }

  #statusOf(connection: WatchedConnection, silence: number): Status {
    const { transport, server, expects, owed, writer } = connection;
    if (connection.isAsking) return silence < PATIENCE_MS ? "working" : "waiting";
    const isOurs = writer.scope?.run === this.run || owed.some(({ scope }) => scope?.run === this.run);
    if (!isOurs && !(connection.listens && connection.protocol !== "tcp")) return "quiet";
    if (connection.awaitsCommit) return "quiet";
    const isInFlight = transport.isInFlight?.();
    if (isInFlight && silence < PATIENCE_MS) return "working";
    // A server in this process has read all, and whatever it now waits for is a step or a timer of this run.
    const isNear = isInFlight !== undefined;
    const patience = (owed[0] ?? writer).scope?.call?.patience ?? PATIENCE_MS;

    if (connection.isClosing && !isNear && silence < patience) return "working";
    const { unfinished } = connection;
    if (unfinished && !this.#blocking.isBlocked(connection)) {
      const pause = unfinished === "client" || connection.isStreaming ? PAUSE_MS : patience;
      if (silence < (isNear && unfinished === "server" ? 0 : pause)) return "working";
      connection.stopWaitingFor(unfinished);
      return "working";
    }
    if (owed[0]) {
      if (!owed[0].request.call && owed[0].request.awaits === "event") return "quiet";
      return isNear ? "listening" : this.#blocking.statusOf(connection, silence, patience);
    }
    if (expects === "client" && silence < PATIENCE_MS) return "working";
    if (expects && expects !== "client" && !(isNear && expects === "server")) {
      if (silence < (server.isTerse || isNear ? PAUSE_MS : patience)) return "working";
      server.isTerse ||= !isNear;
      if (expects === "server" && silence < UNANSWERED_MS) return "waiting";
    }
    if (!connection.listens) return "quiet";
    return isNear ? "listening" : this.#statusOfListener(connection, silence);
  }

  /** A push may come a little after the reply to what caused it. One round trip on its connection shows that it has. */
  #statusOfListener(connection: WatchedConnection, silence: number): Status {
    const { server } = connection;
    const { version } = server;
    if (this.#heard.get(connection) !== version) {
      this.#heard.set(connection, version);
      if (connection.ask({ kind: "blockers", sessions: [] })) return "working";
    }
    const isTalking = silence < PAUSE_MS || listeningTime() - server.activeAt < PAUSE_MS;
    return isTalking && connection.decoder.conversation?.ask === undefined ? "waiting" : "listening";
  }
}
