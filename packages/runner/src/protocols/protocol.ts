/** What every protocol tells of a connection's bytes. Each byte belongs to exactly one message. */
import type { Outcome } from "#evidence";
import type { Parser } from "./framer.js";

export type ProtocolName = "postgres" | "redis" | "mysql" | "mongodb" | "http" | "tcp";

/** A table, key or path that a request touches, such as `postgres:orders`. It is a hint. */
export interface Access {
  resource: string;
  writes: boolean;
}

/** A request or a push, as it is scheduled and recorded. */
export interface WireCall {
  /** Such as `postgres.query` or `redis.set`. */
  name: string;
  /** Tells it from others of its name, with no value that may differ between equal runs: `UPDATE orders`. */
  subject: string;
  access: Access[];
  /** Decodes the statement and its parameters. It is put off, since most traffic is never recorded. */
  input(): unknown[];
}

export type Result =
  | { outcome: "ok"; output: unknown }
  | { outcome: Exclude<Outcome, "ok">; error: { message?: string } };

export interface Request {
  /** Chatter has none. It touches only its own connection, and is neither scheduled nor recorded. */
  call?: WireCall;
  /**
   * - `reply`: the server answers once it has done the work, for which it may need a lock.
   * - `event`: it may hold its answer until something happens, as with `BLPOP`.
   * - `nothing`: no answer is owed.
   */
  awaits: "reply" | "event" | "nothing";
  /** The milliseconds after which the server stops waiting for the event. */
  timeout?: number | undefined;
  /**
   * Its last `size` bytes commit it, and a rival that runs before them may find what it found. With `pause` sent ahead
   * of them, the server does the work and waits.
   */
  commit?: { size: number; pause: Buffer };
  /** The client goes on by itself, once TLS has begun. */
  startsTls?: boolean;
  /** It reads what the statement before it did, as `ROW_COUNT()` does, so no question of ours may come between them. */
  looksBack?: boolean;
}

/** For each session that waits for a lock, the sessions that it waits for. */
export type Blockers = Map<number, number[]>;

export type Question =
  /** Which of these sessions wait for a lock? */
  | { kind: "blockers"; sessions: readonly number[] }
  /** Ends this connection's transaction, as the death of its client would. */
  | { kind: "roll back" }
  /** Ends another session's blocking read, as its timeout would. */
  | { kind: "time out"; session: number }
  /** Takes so many milliseconds off the life of each of these keys, if it has an end. */
  | { kind: "age"; ages: readonly [key: string, milliseconds: number][] };

export type ServerMessage =
  /** The whole answer to the oldest request that awaits one. If it `prompts`, the client goes on by itself. */
  | { kind: "reply"; result(): Result; prompts?: boolean; mayHaveFailed?: boolean }
  /** Something that nobody asked for, such as a published message. */
  | { kind: "push"; call: WireCall }
  | { kind: "chatter" }
  /** A part of the answer to `ask`, which the client must not see. The last has `blockers`, or null if it was refused. */
  | { kind: "answer"; blockers?: Blockers | null };

/** The state of one connection. Each parser runs for as long as the connection lasts, and throws on bad bytes. */
export interface Conversation {
  client: Parser<Request>;
  server: Parser<ServerMessage>;
  /** Whether the server may speak unasked, as to a subscriber. */
  listens(): boolean;
  /** The server's number for this connection. */
  session?(): number | undefined;
  isInTransaction?(): boolean;
  /** Whether the server has done the work of the oldest request, and its reply lacks only the commit's part. */
  hasRun?(): boolean;
  /** Whether its next transaction depends on no write to some keys, as after `WATCH`. */
  watches?(): boolean;
  /**
   * Makes a request of our own, to be sent at once, while the server owes this connection nothing. Any push that is due
   * comes before its answer. There is none if the protocol has no such request, or if the client could tell.
   */
  ask?(question: Question): Buffer | undefined;
}

export interface Protocol {
  name: ProtocolName;
  /** Which side speaks first. */
  opener: "client" | "server";
  /** Whether a connection that begins with these bytes is of this protocol; `undefined` if they are too few to say. */
  recognises(first: Buffer): boolean | undefined;
  open(): Conversation;
}

export const CHATTER: ServerMessage = { kind: "chatter" };

/** A reply to chatter. */
export const bareReply = (prompts = false): ServerMessage => ({
  kind: "reply",
  prompts,
  result: () => ({ outcome: "ok", output: undefined }),
});

/** A value that its protocol sends as bytes: text if it is UTF-8, and otherwise a copy of the bytes. */
export function textOrBytes(bytes: Buffer): string | Buffer {
  const text = bytes.toString();
  return Buffer.from(text).equals(bytes) ? text : Buffer.from(bytes);
}
