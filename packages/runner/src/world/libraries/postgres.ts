/** `pg` and PGlite. */
import type { Outcome } from "#evidence";
import { readSql } from "../../protocols/index.js";
import { fieldOf, hasMethod, type Library, type Request } from "./library.js";

const RESULT_FIELDS = ["command", "rowCount", "affectedRows", "rows"];
const NEVER_SENT = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|trying to connect|is not queryable|after calling end on the pool/;
const CUT_OFF = /ECONNRESET|EPIPE|ETIMEDOUT|Connection terminated|Query read timeout/;

/** A result less its column metadata, whose table ids differ from one database to the next. */
export function sqlResult(result: unknown): unknown {
  if (Array.isArray(result)) return Array.isArray(fieldOf(result[0], "fields")) ? result.map(sqlResult) : result;
  if (!Array.isArray(fieldOf(result, "rows")) || !Array.isArray(fieldOf(result, "fields"))) return result;
  const kept = RESULT_FIELDS.filter((key) => fieldOf(result, key) !== undefined);
  return Object.fromEntries(kept.map((key) => [key, fieldOf(result, key)]));
}

/** A query's text and values, however they were given. */
function statement({ key, args }: Request): readonly unknown[] {
  if (key !== "query") return args;
  const [first, second] = args;
  const values = Array.isArray(second) ? second : fieldOf(first, "values");
  const text = fieldOf(first, "text") ?? first;
  return values === undefined ? [text] : [text, values];
}

function classify(error: unknown, request: Request): Outcome | undefined {
  const text = `${String(fieldOf(error, "code"))} ${String(fieldOf(error, "message"))}`;
  if (request.key === "connect" || NEVER_SENT.test(text)) return "refused";
  return CUT_OFF.test(text) ? "unknown" : undefined;
}

const isPool = (object: object): boolean => hasMethod(object, "_pulseQueue");

export const pg: Library = {
  recognises: (object) => isPool(object) || hasMethod(object, "_pulseQueryQueue"),
  // A cursor or a stream is handed straight back, and reads by itself.
  schedules: ({ key, args }) => (key === "query" ? !hasMethod(args[0], "submit") : key === "connect" || key === "end"),
  isHandle: (value) => hasMethod(value, "query"),
  connection: (self) => (isPool(self) || "totalCount" in self ? undefined : self),
  isOnSocket: (self) => pg.recognises(self),
  input: statement,
  output: sqlResult,
  classify,
  faults: ({ key }) => (key === "query" ? undefined : key === "connect" ? ["reject", "delay"] : []),
  // A pool discards a client whose connection failed. Kept, it would carry an open transaction to its next user.
  struck: (self) => void (hasMethod(self, "release") && Reflect.set(self, "_poolUseCount", Infinity)),
  lease(client) {
    // Each checkout has a `release` of its own, which throws the second time.
    const release = fieldOf(client, "release");
    if (typeof release !== "function" || !pg.recognises(client as object)) return undefined;
    return () => {
      try {
        release(true);
      } catch {
        // Its holder gave it back.
      }
    };
  },
};

export const pglite: Library = {
  recognises: (object) => hasMethod(object, "execProtocolRaw"),
  schedules: ({ key }) => ["query", "exec", "sql", "transaction", "rollback"].includes(key),
  isHandle: (value) => hasMethod(value, "query"),
  connection: (self) => self,
  input: statement,
  output: sqlResult,
  // It has no socket, so the statement tells what the protocol would.
  classify(error, request) {
    if (typeof fieldOf(error, "severity") !== "string") return undefined;
    const { count, mayCommitPart } = readSql(String(statement(request)[0]), "postgres");
    return count > 1 || mayCommitPart ? "error" : "refused";
  },
};
