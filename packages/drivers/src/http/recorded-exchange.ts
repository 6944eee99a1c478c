/** Ties one exchange to a run: what is recorded of it, who hears of it, and when the scheduler must wait for it. */
import type { RequestListener } from "node:http";
import type { Socket } from "node:net";
import { type HttpExchange, type HttpRequest, type HttpResponse, header, isGap, type RawHeaders } from "#evidence";
import type { Driver } from "#runner";
import type { Connections } from "./connections.js";
import { Exchange, type Observer } from "./exchange.js";
import { expectRequest, keepAlive } from "./loopback.js";
import { Reply } from "./reply.js";
import { eventReader, type ServerEvent } from "./server-events.js";

export interface Outgoing {
  request: HttpRequest;
  url: URL;
  signal: AbortSignal | undefined;
}

/** A server in another process, whose own source of steps tells the scheduler when it is at work. */
export interface Peer {
  readonly connections: Connections;
  /** Is called as an exchange takes effect, in its caller's scope. */
  begin(): Watcher;
}

/** Hears of each stage of an exchange, just before its caller can. */
export interface Watcher {
  sent(socket: Socket): void;
  head(status: number): void;
  data(): void;
  /** `isBroken` if the server's side did not finish it. */
  end(isBroken: boolean): void;
}

export interface ExchangePlan extends Outgoing {
  connections: Connections;
  listener: RequestListener | undefined;
  watcher: Watcher | undefined;
  /** None if the call passes straight through. */
  event: HttpExchange | undefined;
  onServerEvent(event: ServerEvent): void;
  /** Nothing more can happen to it. */
  onDone(exchange: RecordedExchange): void;
}

/** The errors of requests that never left. */
export const unsent = new WeakSet<object>();

export class RecordedExchange implements Observer {
  /** Resolves with this once the response's head has arrived. */
  readonly answered: Promise<RecordedExchange>;
  reply: Reply | undefined;
  readonly #exchange: Exchange;
  readonly #listener: RequestListener | undefined;
  #resolve!: (exchange: RecordedExchange) => void;
  #reject!: (error: unknown) => void;
  #client: Socket | undefined;
  #server: Socket | undefined;
  #readEvents: ReturnType<typeof eventReader>;
  #ending: Promise<void> | undefined;
  #onEnd: (() => void) | undefined;
  #isHandedOver = false;
  #isCancelled = false;

  constructor(
    private readonly driver: Driver,
    private readonly plan: ExchangePlan,
  ) {
    const { request, url, signal, connections, listener } = plan;
    this.answered = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#listener = listener && driver.bind(listener);
    const needsHost = listener && header(request, "host") === undefined;
    const wire: HttpRequest = needsHost ? { ...request, headers: [["host", url.host], ...request.headers] } : request;
    signal?.addEventListener("abort", this.#abort);
    this.#exchange = driver.outside(() => new Exchange(connections, wire, url.pathname + url.search, this));
  }

  get hasEnded(): boolean {
    return this.#exchange.ended;
  }

  /** Whether a listener and its client have bytes, or a closing, on the way between them. */
  get isMoving(): boolean {
    const server = this.#server;
    if (!this.#listener) return false;
    if (this.hasEnded) return server !== undefined && !server.destroyed;
    return !server || !server.writable || server.bytesWritten !== this.#client!.bytesRead;
  }

  /** Whether its body is one that should end by itself. */
  get isFinishing(): boolean {
    return !this.#listener && this.reply !== undefined && !this.hasEnded && !this.#readEvents;
  }

  get ending(): Promise<void> {
    return (this.#ending ??= new Promise((resolve) => (this.#onEnd = resolve)));
  }

  recorded(): HttpResponse {
    return this.reply!.recorded(this.driver.concealHeaders(this.reply!.headers));
  }

  /** The caller has its response. The record is completed when the body ends. */
  handOver(): Reply {
    this.#isHandedOver = true;
    if (this.reply!.error) this.#completeRecord();
    else if (!this.hasEnded && !this.#listener && !this.plan.watcher) void this.driver.wait(this.ending);
    return this.reply!;
  }

  readonly cancel = (reason: Error): void => {
    this.#isCancelled = true;
    this.driver.outside(() => this.#exchange.abort(reason));
  };

  /** Ends it with its run. Whoever still reads the body is left waiting: an error would be blamed on their code. */
  abandon(): void {
    this.reply?.detach();
    this.cancel(new Error("the run has ended"));
  }

  sent(headers: RawHeaders, socket: Socket): void {
    const { event, signal } = this.plan;
    const listener = this.#listener;
    this.#client = socket;
    this.plan.watcher?.sent(socket);
    if (event && !isGap(event.input)) event.input.headers = this.driver.concealHeaders(headers);
    // A request that was given up while the scheduler held it is already in the network, and still arrives.
    if (!listener) return void (signal?.aborted && setImmediate(this.#abort));
    if (this.driver.time === "real") keepAlive(socket);
    expectRequest(socket, (request, response) => {
      this.#server = request.socket;
      this.#wake();
      listener(request, response);
      if (signal?.aborted) this.#abort();
    });
  }

  head(status: number, statusText: string, headers: RawHeaders): void {
    this.plan.watcher?.head(status);
    this.reply = new Reply(status, statusText, headers, this.cancel);
    this.#readEvents = eventReader(headers, this.plan.onServerEvent);
    // A cookie set in `setup`, or in a reply that is lost, is a secret all the same.
    this.driver.concealHeaders(headers);
    this.#resolve(this);
    this.#wake();
  }

  data(chunk: Buffer): void {
    this.plan.watcher?.data();
    this.#readEvents?.(chunk);
    this.reply!.data(chunk);
    this.#wake();
  }

  end(error: Error | undefined): void {
    this.plan.watcher?.end(error !== undefined && !this.#isCancelled);
    this.plan.signal?.removeEventListener("abort", this.#abort);
    if (!this.#client && error instanceof Object && !this.#isCancelled) unsent.add(error);
    if (this.reply) this.reply.end(error);
    else this.#reject(error);
    if (this.#isHandedOver) this.#completeRecord();
    if (!error || !this.#server) this.plan.onDone(this);
    this.#onEnd?.();
    this.#wake();
  }

  readonly #abort = (): void => this.cancel(this.plan.signal!.reason as Error);

  #wake(): void {
    if (this.#listener) this.driver.wake();
  }

  #completeRecord(): void {
    const { event } = this.plan;
    if (!event) return;
    const { error } = this.reply!;
    this.driver.amend(event, { output: this.recorded() });
    if (error && !this.#isCancelled) this.driver.end(event, "unknown", error);
  }
}
