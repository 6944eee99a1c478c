import type { OpenCodeServer } from "../src/producers/opencode.js";
import { Pipe } from "./pipe.js";

export type AskKind = "permission" | "question";

/** An OpenCode server that knows what it is really doing, and speaks the real one's events and listings. */
export class SimulatedOpenCode implements OpenCodeServer {
  /** While it is down, connections are refused. */
  down = false;
  /** Listings that answer wrongly, by path. An error stands for an answer that is no success. */
  readonly broken = new Map<string, unknown>();
  readonly #statuses = new Map<string, { type: string }>();
  readonly #asks = new Map<string, AskKind>();
  #streams: Pipe[] = [];
  #asked = 0;

  /** What its seat ought to read. */
  get truth(): string {
    const [ask] = [...this.#asks.values()].sort();
    return ask ? `active ${ask}` : this.#statuses.size > 0 ? "active" : "idle";
  }

  async events(signal: AbortSignal): Promise<Pipe> {
    if (this.down) throw new Error("connection refused");
    const stream = new Pipe();
    this.#streams.push(stream);
    signal.addEventListener("abort", () => stream.close());
    this.emit("server.connected", {});
    return stream;
  }

  async get(path: string): Promise<unknown> {
    const wrong = this.broken.get(path);
    if (wrong instanceof Error) throw wrong;
    if (this.broken.has(path)) return wrong;
    if (path === "/session/status") return Object.fromEntries(this.#statuses);
    return [...this.#asks].filter(([, kind]) => path === `/${kind}`).map(([id]) => ({ id, sessionID: "ses_1" }));
  }

  emit(type: string, properties: object): void {
    for (const stream of this.#streams) stream.write(`data: ${JSON.stringify({ id: "evt_1", type, properties })}\n\n`);
  }

  setStatus(sessionID: string, type: string): void {
    if (type === "idle") this.#statuses.delete(sessionID);
    else this.#statuses.set(sessionID, { type });
    this.emit("session.status", { sessionID, status: { type } });
  }

  /** Ends a session's work with an event other than a status. */
  finish(sessionID: string, type: "session.idle" | "session.error", error?: string): void {
    this.#statuses.delete(sessionID);
    this.emit(type, { sessionID, error: error && { name: error, data: {} } });
  }

  ask(kind: AskKind): void {
    const id = `${kind.slice(0, 3)}_${++this.#asked}`;
    this.#asks.set(id, kind);
    this.emit(`${kind}.asked`, { id, sessionID: "ses_1" });
  }

  /** Closes the oldest ask. Only a question is rejected by an event of its own. */
  answer(verb: "replied" | "rejected"): void {
    const [[requestID, kind] = []] = this.#asks;
    if (!requestID) return;
    this.#asks.delete(requestID);
    this.emit(kind === "question" ? `question.${verb}` : "permission.replied", { requestID, sessionID: "ses_1" });
  }

  dropStreams(): void {
    for (const stream of this.#streams) stream.close();
    this.#streams = [];
  }
}
