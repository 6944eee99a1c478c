/** One connection of a client to a server, whatever carries its bytes. It may outlive runs. */
import { currentContext } from "../../node/context.js";
import { listeningTime } from "../../node/real.js";
import { noteError, noteServerError } from "../../record/outcomes.js";
import {
  type Blockers,
  Decoder,
  type ProtocolName,
  type Question,
  type Request,
  type Result,
  type ServerMessage,
  type WireCall,
} from "../../protocols/index.js";
import { activeRun, capture, isScheduled, onBehalfOf, outside, type Scope, within } from "../scope.js";
import { RealWork } from "../real-work.js";
import { Direction, type Item } from "./direction.js";
import { KeyAges } from "./key-ages.js";
import { decoded, type Holder, isLate, RecordedCall, WireStep } from "./recorded-call.js";
import { join, leave, type Server, type WatchedConnection } from "./server.js";
import { Sockets } from "./source.js";
import type { Exchange, Transport, Writer } from "./transport.js";

const failure = (outcome: "refused" | "unknown", message: string) => (): Result => ({ outcome, error: { message } });
const BROKEN = failure("unknown", "the connection ended before the reply");
const UNSENT = failure("refused", "the connection ended before the request was sent");
const NO_OUTPUT = (): Result => ({ outcome: "ok", output: undefined });

export class Connection implements Holder, WatchedConnection {
  readonly decoder = new Decoder();
  readonly server: Server;
  readonly owed: Exchange[] = [];
  writer: Writer;
  activeAt = listeningTime();
  expects: "anyone" | "client" | "server" | undefined = "anyone";
  isClosing = false;
  transactionOwner: Scope | undefined;
  readonly #outgoing = new Direction((bytes, { scope }) =>
    bytes ? this.transport.toServer(bytes, scope) : this.transport.endServer(),
  );
  readonly #incoming = new Direction((bytes, item) => this.#deliver(bytes, item));
  /** Recorded calls whose outcome the client has not learned, and whether each was sent. */
  readonly #open = new Map<RecordedCall, boolean>();
  #onAnswer: ((blockers: Blockers | null) => void) | undefined;
  /** Whether the last thing that the server did was to answer a question of ours. */
  #wasAsked = false;
  /** Replies that came before their request was whole. */
  #early = 0;
  #isClosed = false;
  /** The context of its callbacks when they are for no run's code: as in plain Node, that of whoever opened it. */
  readonly #home = currentContext();

  constructor(
    public transport: Transport,
    opener: Writer = { scope: undefined },
  ) {
    this.server = join(this, transport.server);
    this.writer = opener;
    if (!opener.scope) this.expects = undefined;
    this.#changed();
  }

  get protocol(): ProtocolName | undefined {
    return this.decoder.protocol;
  }

  get listens(): boolean {
    return this.protocol === "tcp" || this.decoder.conversation?.listens() === true;
  }

  get isAsking(): boolean {
    return this.#onAnswer !== undefined;
  }

  get holdsRequests(): boolean {
    return this.#outgoing.queue.some(({ bytes }) => bytes);
  }

  get awaitsCommit(): boolean {
    const isHeld = this.#outgoing.queue[0]?.step?.point === "commit";
    return isHeld && this.owed.length === 1 && this.decoder.conversation?.hasRun?.() === true;
  }

  get isIdle(): boolean {
    const isEmpty = ({ queue, hasTail }: Direction): boolean => queue.length === 0 && !hasTail;
    const onlyWaits = this.owed.length === 0 || this.owed[0]!.request.awaits === "event";
    return onlyWaits && !this.isAsking && isEmpty(this.#outgoing) && isEmpty(this.#incoming);
  }

  get unfinished(): "client" | "server" | undefined {
    if (this.#outgoing.hasTail && this.#outgoing.queue.length === 0) return "client";
    return this.#incoming.hasTail && !this.isAsking ? "server" : undefined;
  }

  get isStreaming(): boolean {
    return this.#incoming.ahead > 0;
  }

  /** The bytes must not change afterwards. */
  fromClient(bytes: Buffer, scope: Scope | undefined, source?: Writer["source"], isReal = false): void {
    if (this.#isClosed) return;
    const writer = (this.writer = { scope, source, isReal });
    this.expects = undefined;
    this.activeAt = listeningTime();
    this.#outgoing.add(bytes);
    for (const { message, size } of this.decoder.fromClient(bytes))
      this.#request(message, this.#outgoing.cut(size), writer);
    this.#checkFraming();
    if (this.#outgoing.hasTail && !(scope && isScheduled(scope))) this.#passUnfinished("client");
    this.flush();
  }

  fromServer(bytes: Buffer): void {
    if (this.#isClosed) return;
    this.expects = undefined;
    this.activeAt = listeningTime();
    this.#incoming.add(bytes);
    for (const { message, size } of this.decoder.fromServer(bytes)) this.#hear(message, this.#incoming.cut(size));
    this.#checkFraming();
    const isStep = this.owed[0] ? this.owed[0].recorded : this.#receiver(this.protocol);
    if (this.#incoming.hasTail && !this.isAsking && !isStep) this.#passUnfinished("server");
    this.flush();
  }

  clientEnded(scope?: Scope): void {
    if (scope) this.writer = { scope };
    const going = (): void => void ([this.isClosing, this.activeAt] = [true, listeningTime()]);
    if (this.#outgoing.hasTail) this.#passUnfinished("client");
    this.#outgoing.queue.push({ bytes: undefined, scope: this.writer.scope, going });
    this.flush();
  }

  serverEnded(): void {
    if (this.#isClosed) return;
    this.isClosing = false;
    if (this.#incoming.hasTail) this.#passUnfinished("server");
    // Whoever waits for a reply hears of the end in its place.
    const { recorded, ...writer } = this.owed.splice(0)[0] ?? { ...this.writer, recorded: undefined };
    const step = recorded && isScheduled(recorded.scope) ? new WireStep(recorded, "reply", false) : undefined;
    this.#onAnswer = this.expects = undefined;
    this.#incoming.queue.push({ ...itemFor(writer), bytes: undefined, step, going: () => this.#giveUp() });
    this.flush();
  }

  /** Both sides are gone. */
  closed(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#giveUp();
    for (const { step } of this.#incoming.queue.splice(0)) step?.release();
    leave(this, this.transport.server);
    this.#changed();
  }

  #passUnfinished(side: "client" | "server"): void {
    if (side === "client")
      return void this.#outgoing.queue.push({ bytes: this.#outgoing.cutTail(), scope: this.writer.scope });
    const bytes = this.#incoming.cutTail();
    const writer = this.owed[0] ?? this.writer;
    const call = {
      name: `${this.protocol ?? "tcp"}.part`,
      subject: "",
      access: [],
      input: () => [{ bytes: bytes.length }],
    };
    this.#push(call, bytes, this.owed[0]?.recorded ? writer.scope : undefined, writer);
  }

  stopWaitingFor(side: "client" | "server"): void {
    const { scope, source, isReal } = this.writer;
    if (side === "client" && this.protocol === undefined) {
      // A first write that is too short to tell by, such as `get\n`, is a request all the same.
      this.decoder.giveUp();
      return this.fromClient(Buffer.alloc(0), scope, source, isReal);
    }
    this.#passUnfinished(side);
    this.flush();
  }

  ask(question: Question, hear: (blockers: Blockers | null) => void = () => undefined): boolean {
    if (
      this.#isClosed ||
      this.isClosing ||
      this.isAsking ||
      this.owed.length > 0 ||
      this.#outgoing.ahead > 0 ||
      this.#incoming.hasTail
    )
      return false;
    const bytes = this.decoder.conversation?.ask?.(question);
    if (!bytes) return false;
    this.#onAnswer = hear;
    this.#wasAsked = true;
    this.activeAt = listeningTime();
    outside(() => this.transport.toServer(bytes, undefined));
    return true;
  }

  passChatter(): boolean {
    const held = this.#incoming.queue.filter(({ awaitsTurn }) => awaitsTurn);
    for (const item of held) item.awaitsTurn = false;
    if (held.length > 0) this.flush();
    return held.length > 0;
  }

  release(): void {
    this.passChatter();
    const steps = [...this.#outgoing.queue, ...this.#incoming.queue].filter(({ step }) => step);
    for (const { step } of steps) step!.release();
    if (steps.length > 0) this.flush();
  }

  flush(): void {
    this.#outgoing.flush();
    this.#incoming.flush();
    this.#changed();
  }

  break(fault: string): void {
    const error = Object.assign(new Error("read ECONNRESET (an injected fault)"), {
      code: "ECONNRESET",
      syscall: "read",
    });
    const [first] = this.#open.keys();
    noteError(error, fault === "reject" && ![...this.#open.values()].includes(true) ? "refused" : "unknown", true);
    for (const { scope } of this.#open.keys()) scope.task.wasStruck = true;
    this.closed();
    this.#inContext({ ...itemFor(this.writer), scope: first?.scope }, () => this.transport.reset(error));
  }

  #request(request: Request, bytes: Buffer, writer: Writer): void {
    const { scope } = writer;
    const { call } = request;
    if (call) this.transport.onCall?.(call);
    const isStep = call && scope && scope.run.isVirtual && (isScheduled(scope) || isLate(scope));
    const recorded = isStep
      ? new RecordedCall(scope, call, this, scope.run.recorder.locates ? writer.source?.() : undefined)
      : undefined;
    if (recorded) this.#open.set(recorded, false);
    else if (call) scope?.act?.markEffect();
    if (call && scope) scope.run.didIo = true;
    const step = recorded && new WireStep(recorded, "call");
    const exchange = { scope, isReal: writer.isReal, request, recorded };
    const going = (): void => this.#sent(exchange);
    const { commit } = request;
    if (!commit || !recorded || scope!.task.role !== "actor" || bytes.length <= commit.size)
      return void this.#outgoing.queue.push({ bytes, scope, step, going });
    this.#outgoing.queue.push(
      { bytes: Buffer.concat([bytes.subarray(0, -commit.size), commit.pause]), scope, step, going },
      { bytes: bytes.subarray(-commit.size), scope, step: new WireStep(recorded, "commit") },
    );
  }

  #sent(exchange: Exchange): void {
    const { request, recorded, scope } = exchange;
    if (request.looksBack) this.#lookedBack(exchange);
    this.#wasAsked = false;
    // Its number on the server is what ends the read when its timeout has passed on the virtual clock.
    if (scope && request.timeout !== undefined && this.decoder.conversation?.session?.() === undefined) {
      this.ask({ kind: "blockers", sessions: [] });
    }
    if (this.protocol === "redis" && scope?.run === activeRun()) scope?.run.source(KeyAges).before(request, this);
    this.activeAt = this.server.activeAt = listeningTime();
    if (recorded) this.#open.set(recorded, true);
    recorded?.sent(request.awaits === "reply" && this.protocol !== "http");
    if (request.awaits === "nothing" || this.protocol === "tcp" || this.#early > 0) {
      if (request.awaits !== "nothing" && this.#early > 0) this.#early--;
      if (request.call || this.protocol === "http") this.expects = "server";
      if (request.startsTls) this.expects = "client";
      return this.#end(
        recorded,
        request.awaits === "nothing" ? NO_OUTPUT : failure("unknown", "the reply could not be read"),
      );
    }
    this.owed.push(exchange);
  }

  #lookedBack({ scope }: Exchange): void {
    this.server.mayAsk = false;
    const message =
      "a statement read the result of the one before it, and Inquest had asked about locks between the two";
    if (this.#wasAsked) scope?.run.recorder.incident("uncontrolled", scope.task.name, message);
  }

  #hear(message: ServerMessage, bytes: Buffer): void {
    if (message.kind === "answer") {
      const hear = this.#onAnswer;
      if (message.blockers === undefined) return;
      this.#onAnswer = undefined;
      return hear?.(message.blockers);
    }
    if (message.kind === "push")
      return this.#push(message.call, bytes, this.#receiver(message.call.name.split(".")[0]), this.writer);
    const exchange = message.kind === "reply" ? this.owed.shift() : undefined;
    if (!exchange || message.kind !== "reply") {
      if (message.kind === "reply") this.#early++;
      return void this.#incoming.queue.push({ ...itemFor(this.owed[0] ?? this.writer), bytes });
    }
    const { request, recorded, scope } = exchange;
    const { conversation } = this.decoder;
    const access = request.call?.access;
    if (access && (access.length === 0 || access.some(({ writes }) => writes) || this.protocol !== "redis"))
      this.server.version++;
    this.transactionOwner = conversation?.isInTransaction?.() ? (this.transactionOwner ?? scope) : undefined;
    const result = request.call && message.mayHaveFailed ? decoded(message.result) : undefined;
    if (result && result.outcome !== "ok" && result.error.message)
      noteServerError(result.error.message, result.outcome);
    const awaitsTurn = !request.call && scope !== undefined && isScheduled(scope);
    if (awaitsTurn) scope.run.source(Sockets);
    const step =
      recorded && (isScheduled(recorded.scope) || isLate(recorded.scope)) ? new WireStep(recorded, "reply") : undefined;
    recorded?.arrived(!result || result.outcome === "ok");
    this.#incoming.queue.push({
      scope,
      isReal: exchange.isReal,
      prompts: message.prompts,
      bytes,
      step,
      awaitsTurn,
      going: () => {
        if (message.prompts) [this.expects, this.activeAt] = ["client", listeningTime()];
        this.#end(recorded, message.result);
      },
    });
  }

  /** The scope in which a push is a step: that of the last writer if it is this run's, and else the modules'. */
  #receiver(kind: string | undefined): Scope | undefined {
    const run = activeRun();
    if (run?.phase !== "actors") return undefined;
    const { scope } = this.writer;
    if (scope?.run === run)
      return isScheduled(scope) ? { run, task: scope.task, act: undefined, call: undefined } : undefined;
    // Plain bytes and event streams that no code of the run asked for are a driver's, or a resource's.
    return kind === undefined || kind === "tcp" || kind === "http" ? undefined : run.moduleScope;
  }

  #push(call: WireCall, bytes: Buffer, scope: Scope | undefined, writer: Writer): void {
    const { queue } = this.#incoming;
    const last = queue.at(-1);
    // How a stream with no frames is cut must not change the steps.
    if (this.protocol === "tcp" && last?.isUnframed && last.bytes && !last.step?.isReleased) {
      return void (last.bytes = Buffer.concat([last.bytes, bytes]));
    }
    const recorded = scope && isScheduled(scope) ? new RecordedCall(scope, call, this, undefined) : undefined;
    const step = recorded && new WireStep(recorded, "reply", !call.name.endsWith(".part"));
    const item = itemFor(recorded ? { scope, isReal: writer.isReal === true } : writer);
    queue.push({ ...item, bytes, step, isUnframed: this.protocol === "tcp", going: () => recorded?.end(NO_OUTPUT) });
  }

  /** Once the bytes have stopped parsing, no reply can be told from the rest. */
  #checkFraming(): void {
    if (this.protocol !== "tcp") return;
    this.#onAnswer = undefined;
    for (const { recorded } of this.owed.splice(0))
      this.#end(recorded, failure("unknown", "the reply could not be read"));
  }

  #giveUp(): void {
    this.owed.length = 0;
    this.#onAnswer = this.expects = undefined;
    for (const { step } of this.#outgoing.queue.splice(0)) step?.release();
    for (const [recorded, wasSent] of this.#open) this.#end(recorded, wasSent ? BROKEN : UNSENT);
  }

  #end(recorded: RecordedCall | undefined, result: () => Result): void {
    if (recorded && this.#open.delete(recorded)) recorded.end(result);
  }

  #deliver(bytes: Buffer | undefined, item: Item): void {
    this.#inContext(item, () => (bytes ? this.transport.toClient(bytes) : this.transport.endClient()));
  }

  #inContext({ scope, isReal = false, prompts }: Omit<Item, "bytes">, tell: () => void): void {
    if (!scope || scope.run.phase === "ended") return within(this.#home, tell);
    if (!isReal && !prompts) return scope.run.runIn(capture(scope), tell);
    scope.run.source(RealWork).soon();
    within(onBehalfOf(scope, isReal), tell);
  }

  #changed(): void {
    const run = activeRun();
    if (!run) return;
    if (this.writer.scope?.run === run) run.source(Sockets);
    run.kernel.changed();
  }
}

const itemFor = ({ scope, isReal }: Writer): Pick<Item, "scope" | "isReal"> => ({ scope, isReal });
