import { type Fields, fields, isObject } from "../json.js";
import type { Sighting } from "../record/format.js";

type AskKind = "permission" | "question";

/** What an OpenCode server is doing, over all its sessions. */
export class Picture {
  readonly #busy = new Map<unknown, "busy" | "retry">();
  readonly #asks = new Map<unknown, AskKind>();
  #error: string | undefined;
  #authFailed = false;
  #trusted = false;

  /** False until a clean seed, and again after anything that could not be read. */
  get trusted(): boolean {
    return this.#trusted;
  }

  get sighting(): Sighting | undefined {
    if (this.#authFailed) return { state: "ended", reason: "providerAuth" };
    if (!this.#trusted) return undefined;
    // Not the oldest ask: a seed cannot tell which that is.
    const ask = (["permission", "question"] as const).find((kind) => [...this.#asks.values()].includes(kind));
    if (ask) return { state: "active", ask, reason: ask };
    if (this.#busy.size === 0) return { state: "idle", reason: this.#error };
    return { state: "active", reason: [...this.#busy.values()].includes("busy") ? undefined : "retry" };
  }

  /** A new picture from the three listings. It is trusted only if every entry could be read. */
  reseeded(statuses: unknown, permissions: unknown, questions: unknown): Picture {
    const next = new Picture();
    next.#trusted = isObject(statuses) && Array.isArray(permissions) && Array.isArray(questions);
    for (const [session, status] of Object.entries(fields(statuses))) next.#setStatus(session, fields(status).type);
    for (const ask of [permissions].flat()) next.#open("permission", fields(ask).id);
    for (const ask of [questions].flat()) next.#open("question", fields(ask).id);
    // No listing tells of a rejected credential, so only new work clears it.
    next.#authFailed = this.#authFailed;
    return next;
  }

  distrust(): void {
    this.#trusted = false;
  }

  /** Takes an event in, and says whether it is of a kind that bears on the state. */
  apply({ type, properties }: Fields): boolean {
    const { sessionID, status, id, requestID, error } = fields(properties);
    switch (type) {
      case "session.status":
        this.#setStatus(sessionID, fields(status).type);
        return true;
      case "session.idle":
      case "session.deleted":
        this.#busy.delete(sessionID);
        return true;
      case "session.error":
        this.#busy.delete(sessionID);
        this.#error = `error:${String(fields(error).name ?? "unknown").slice(0, 100)}`;
        this.#authFailed ||= fields(error).name === "ProviderAuthError";
        return true;
      case "permission.asked":
      case "question.asked":
        this.#open(type === "permission.asked" ? "permission" : "question", id);
        return true;
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        this.#close(requestID);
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

  #open(kind: AskKind, id: unknown): void {
    // No reply could ever close an ask that has no id.
    if (typeof id === "string") this.#asks.set(id, kind);
    else this.distrust();
  }

  #close(id: unknown): void {
    if (typeof id === "string") this.#asks.delete(id);
    else this.distrust();
  }
}
