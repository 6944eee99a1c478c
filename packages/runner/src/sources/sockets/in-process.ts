/** Makes a `Connection` of each socket that this process opens. */
import { currentContext } from "../../node/context.js";
import type { AsCaller, FetchGate } from "../../node/fetch.js";
import type { SocketGate, Tap, Tapped } from "../../node/sockets.js";
import { setModuleTimer } from "../module-timers.js";
import { RealWork } from "../real-work.js";
import { activeRun, onBehalfOf, ownerOf, scopeOf, virtualScope, within } from "../scope.js";
import { Connection } from "./connection.js";
import { PATIENCE_MS, PAUSE_MS } from "./server.js";
import { Sockets } from "./source.js";
import type { Transport, Writer } from "./transport.js";
import { UserLines } from "../user-lines.js";

let activeFetch: typeof fetch | undefined;

/** Has global `fetch` answered in Node's place, even through a reference that a module took as it loaded. */
export const answerFetch = (answer: typeof fetch | undefined): void => void (activeFetch = answer);

function writer(): Writer {
  const owner = ownerOf(currentContext());
  const scope = owner?.scope ?? virtualScope();
  if (scope?.run.phase === "ended") return { scope: undefined };
  const source = (): string | undefined => scope?.run.source(UserLines).here();
  return { scope, source, isReal: owner?.staysReal };
}

function transportOf(socket: Tapped, afterSending: () => void): Transport {
  return {
    server: socket.address,
    toServer(bytes, owner) {
      // A server in this process does its work as a part of the task that asked for it.
      if (owner && !owner.task.dead)
        socket.serveIn({ run: owner.run, task: owner.task, act: undefined, call: undefined });
      socket.send(bytes);
      afterSending();
    },
    toClient: (bytes) => socket.receive(bytes),
    endServer: () => socket.endSending(),
    endClient: () => socket.endReceiving(),
    reset: (error) => socket.fail(error),
    isInFlight: () => socket.isInFlight(),
    keepAlive: (may) => socket.keepAlive(may),
  };
}

function tapOf(socket: Tapped, earlier?: Connection): Tap {
  /** Set once its user has destroyed it while a request was held. In plain Node, that request had left. */
  let close: (() => void) | undefined;
  const closeIfSent = (): void => {
    if (!close || connection.holdsRequests) return;
    const closeNow = close;
    close = undefined;
    // Nobody will hear the reply, so only time tells that the server has done the work.
    if (connection.owed.some(({ recorded }) => recorded)) activeRun()?.source(RealWork).pause(PAUSE_MS);
    connection.closed();
    closeNow();
  };
  const transport = transportOf(socket, closeIfSent);
  const connection: Connection = earlier ? Object.assign(earlier, { transport }) : new Connection(transport, writer());
  return {
    wrote(bytes) {
      const { scope, source, isReal } = writer();
      connection.fromClient(bytes, scope, source, isReal);
    },
    ended: () => connection.clientEnded(writer().scope),
    read: (bytes) => connection.fromServer(bytes),
    readEnd: () => connection.serverEnded(),
    awaitsHeartbeat: () => connection.owed[0]?.request.awaits === "event" && !connection.owed[0].request.call,
    destroyed(closeNow, isByPeer) {
      if (isByPeer) connection.closed();
      close = closeNow;
      closeIfSent();
    },
    secured(secure) {
      // Only MySQL's handshake goes on across the start of TLS.
      if (connection.protocol === "mysql") return tapOf(secure, connection);
      connection.closed();
      return tapOf(secure);
    },
  };
}

export const socketGate: SocketGate = {
  opening() {
    const { scope } = writer();
    scope?.run.source(Sockets);
    return scope?.run.source(RealWork).begin(scope.call?.patience ?? PATIENCE_MS);
  },
  soon: () => (writer().scope?.run ?? activeRun())?.source(RealWork).soon(),
  tap: tapOf,
  // A socket may outlive its run, as a module does.
  idleTimer: (callback, milliseconds) => virtualScope() && setModuleTimer(callback, milliseconds, false),
};

export const fetchGate: FetchGate = {
  // What an ended run left behind stays with that run's answer, which by then refuses.
  fetcher: () => activeFetch ?? scopeOf()?.run.fetch,
  // Inside a run, undici's shared timer would be virtual, and would die with that run.
  fetching(work) {
    const scope = virtualScope();
    if (!scope) return work();
    const { run } = scope;
    const source = run.recorder.locates ? (run.recorder.callerLine() ?? scope.source) : undefined;
    const sockets = run.source(Sockets);
    let end: (() => void) | undefined = sockets.beginRealCall();
    let isOver = false;
    const stop = (): void => void (end?.(), (end = undefined));
    const asCaller: AsCaller = (own) => {
      stop();
      return within(scope, own).finally(() => void (isOver || (end ??= sockets.beginRealCall())));
    };
    return within(onBehalfOf({ ...scope, source }, true), () => work(asCaller)).finally(() => {
      isOver = true;
      stop();
    });
  },
};
