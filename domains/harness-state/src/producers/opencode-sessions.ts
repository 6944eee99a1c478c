import { type Fields, fields, isObject } from "../json.js";
import type { Sighting } from "../record/format.js";

type AskKind = "permission" | "question";

/** One folder's answers to `/session/status`, `/permission` and `/question`. */
export type Listings = [statuses: unknown, permissions: unknown, questions: unknown];

const UNAUTHORIZED = 401;

/** What an OpenCode server is doing, over all its sessions. */
export class Sessions {
  readonly #busy = new Map<unknown, "busy" | "retry">();
  readonly #asks = new Map<string, { kind: AskKind; session: unknown }>();
  /** Asks whose session was aborted. Nothing waits for them, but the server sends no reply and goes on listing them. */
  #abandoned = new Set<string>();
  #error: string | undefined;
  #authFailed = false;
  #trusted = false;

  /** False until a clean seed, and again after anything that could not be read. */
  get trusted(): boolean {
    return this.#trusted;
  }

  get sighting(): Sighting | undefined {
    // Another session may have a provider of its own, and go on.
    const isWorking = this.#trusted && this.#busy.size + this.#asks.size > 0;
    if (this.#authFailed && !isWorking) return { state: "ended", reason: "providerAuth" };
    if (!this.#trusted) return undefined;
    // Not the oldest ask: a seed cannot tell which that is.
    const kinds = [...this.#asks.values()].map(({ kind }) => kind);
    const ask = (["permission", "question"] as const).find((kind) => kinds.includes(kind));
    if (ask) return { state: "active", ask, reason: ask };
    if (this.#busy.size === 0) return { state: "idle", reason: this.#error };
    return { state: "active", reason: [...this.#busy.values()].includes("busy") ? undefined : "retry" };
  }

  /** The sessions anew, from each folder's listings. They are trusted only if every entry could be read. */
  reseeded(...folders: Listings[]): Sessions {
    const next = new Sessions();
    next.#trusted = folders.length > 0;
    next.#abandoned = this.#abandoned;
    for (const [statuses, permissions, questions] of folders) {
      next.#trusted &&= isObject(statuses) && Array.isArray(permissions) && Array.isArray(questions);
      for (const [session, status] of Object.entries(fields(statuses))) next.#setStatus(session, fields(status).type);
      for (const ask of [permissions].flat()) next.#open("permission", fields(ask));
      for (const ask of [questions].flat()) next.#open("question", fields(ask));
    }
    // No listing tells of a rejected credential, so only new work clears it.
    next.#authFailed = this.#authFailed;
    return next;
  }

  distrust(): void {
    this.#trusted = false;
  }

  /** Takes an event in, and says whether it is of a kind that bears on the state. */
  apply({ type, properties }: Fields): boolean {
    const { sessionID, status, requestID, error } = fields(properties);
    switch (type) {
      case "session.status":
        this.#setStatus(sessionID, fields(status).type);
        return true;
      case "session.idle":
        this.#busy.delete(sessionID);
        return true;
      case "session.deleted":
        this.#abandon(sessionID);
        return true;
      case "session.error":
        this.#fail(sessionID, fields(error));
        return true;
      case "permission.asked":
      case "question.asked":
        this.#open(type === "permission.asked" ? "permission" : "question", fields(properties));
        return true;
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        this.#close(requestID);
        return true;
      case "server.instance.disposed":
        // Its folder's sessions and asks have gone with it.
        this.distrust();
        return true;
      default:
        return false;
    }
  }

  #setStatus(session: unknown, word: unknown): void {
    if (word === "idle") this.#busy.delete(session);
    else if (word === "busy" || word === "retry") {
      this.#busy.set(session, word);
      this.#error = undefined;
      if (word === "busy") this.#authFailed = false;
    } else this.distrust();
  }

  #fail(session: unknown, { name, data }: Fields): void {
    this.#busy.delete(session);
    if (name === "MessageAbortedError") this.#abandon(session);
    this.#error = `error:${String(name ?? "unknown").slice(0, 100)}`;
    this.#authFailed ||= name === "ProviderAuthError" || fields(data).statusCode === UNAUTHORIZED;
  }

  #abandon(session: unknown): void {
    this.#busy.delete(session);
    for (const [id, ask] of this.#asks) {
      if (ask.session !== session) continue;
      this.#asks.delete(id);
      this.#abandoned.add(id);
    }
  }

  #open(kind: AskKind, { id, sessionID: session }: Fields): void {
    // No reply could ever close an ask that has no id.
    if (typeof id !== "string") this.distrust();
    else if (!this.#abandoned.has(id)) this.#asks.set(id, { kind, session });
  }

  #close(id: unknown): void {
    if (typeof id === "string") this.#asks.delete(id);
    else this.distrust();
  }
}
