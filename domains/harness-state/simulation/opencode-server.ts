import type { OpenCodeServer } from "../src/producers/opencode.js";
import { Pipe } from "./pipe.js";

export type AskKind = "permission" | "question";

/** The first session works in the server's own folder, and any other in a second one. */
const OWN = "/own";
const folderOf = (session: unknown): string => (session === "ses_1" ? OWN : "/other");

/** An OpenCode server that knows what it is really doing, and speaks the real one's events and listings. */
export class SimulatedOpenCode implements OpenCodeServer {
  /** While it is down, connections are refused. */
  down = false;
  /** Listings that answer wrongly, by path. An error stands for an answer that is no success. */
  readonly broken = new Map<string, unknown>();
  readonly #statuses = new Map<string, { type: string }>();
  readonly #asks = new Map<string, { kind: AskKind; sessionID: string }>();
  #streams: Pipe[] = [];
  #asked = 0;

  /** What its seat ought to read. */
  get truth(): string {
    const [ask] = [...this.#asks.values()].map(({ kind }) => kind).sort();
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

  async get(url: string): Promise<unknown> {
    const [path = "", query] = url.split("?");
    const isHere = (session: string): boolean =>
      folderOf(session) === (new URLSearchParams(query).get("directory") ?? OWN);
    const wrong = this.broken.get(path);
    if (wrong instanceof Error) throw wrong;
    if (this.broken.has(path)) return wrong;
    if (path === "/session/status") return Object.fromEntries([...this.#statuses].filter(([id]) => isHere(id)));
    const asks = [...this.#asks].filter(([, { kind, sessionID }]) => path === `/${kind}` && isHere(sessionID));
    return asks.map(([id, { sessionID }]) => ({ id, sessionID }));
  }

  async folders(): Promise<string[]> {
    return [folderOf("ses_2")];
  }

  emit(type: string, properties: Record<string, unknown>): void {
    const { sessionID } = properties;
    const message = { directory: sessionID && folderOf(sessionID), payload: { id: "evt_1", type, properties } };
    for (const stream of this.#streams) stream.write(`data: ${JSON.stringify(message)}\n\n`);
  }

  setStatus(sessionID: string, type: string): void {
    if (type === "idle") this.#statuses.delete(sessionID);
    else this.#statuses.set(sessionID, { type });
    this.emit("session.status", { sessionID, status: { type } });
  }

  /** Ends a session's work with an event other than a status. */
  finish(sessionID: string, type: "session.idle" | "session.error", error?: string, data = {}): void {
    this.#statuses.delete(sessionID);
    this.emit(type, { sessionID, error: error && { name: error, data } });
  }

  ask(kind: AskKind, sessionID = "ses_1"): void {
    const id = `${kind.slice(0, 3)}_${++this.#asked}`;
    this.#asks.set(id, { kind, sessionID });
    this.emit(`${kind}.asked`, { id, sessionID });
  }

  /** Closes the oldest ask. Only a question is rejected by an event of its own. */
  answer(verb: "replied" | "rejected"): void {
    const [oldest] = this.#asks;
    if (!oldest) return;
    const [requestID, { kind, sessionID }] = oldest;
    this.#asks.delete(requestID);
    this.emit(kind === "question" ? `question.${verb}` : "permission.replied", { requestID, sessionID });
  }

  dropStreams(): void {
    for (const stream of this.#streams) stream.close();
    this.#streams = [];
  }
}
