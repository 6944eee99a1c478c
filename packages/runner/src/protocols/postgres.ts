/** PostgreSQL's protocol 3, from the chapter "Frontend/Backend Protocol" of its manual. */
import { Fields, type Parser, type Reading } from "./framer.js";
import { type Column, columnsOf, type Frame, parametersOf, resultOf, rowOf } from "./postgres-values.js";
import {
  type Blockers,
  CHATTER,
  type Conversation,
  bareReply,
  type Question,
  type Protocol,
  type Request,
  type ServerMessage,
  textOrBytes,
  type WireCall,
} from "./protocol.js";
import { readSql, type Statement, Transaction } from "./sql.js";

const MAJOR_VERSION = 3;
const SPECIAL_VERSION = 1234;
const CANCEL = 5678;
const LONGEST_STARTUP = 10_000;
/** Authentication messages after which the server goes on by itself: done, and the last of SASL. */
const NEEDS_NO_ANSWER = [0, 12];
/** For each message of an extended query, the last messages that may answer it. */
const ANSWERS: Record<string, string> = { P: "1", B: "2", C: "3", D: "Tn", E: "CIs" };
/** Statements that take no snapshot. A question after them would take the transaction's snapshot too early. */
const BEFORE_SNAPSHOT = new Set(["BEGIN", "START", "SET", "SHOW", "SAVEPOINT"]);
/** With no transaction open, `Sync` commits. `Flush` has the server send what it has so far. */
const COMMIT = { size: 5, pause: Buffer.from("H\0\0\0\x04") };

interface Prepared {
  text: string;
  statement: Statement;
  columns: Column[];
}

/** A request that the server has yet to answer. */
type Owed =
  | { kind: "encryption" | "startup" }
  | { kind: "question"; queries: number; blockers: Blockers | null }
  | Batch;

interface Batch {
  kind: "batch";
  /** With `Sync` it is answered up to `ReadyForQuery`; with `Flush`, by one message for each of its own. */
  isSynced: boolean;
  /** The types of its messages. */
  parts: string[];
  described: (Prepared | undefined)[];
  executed: { prepared: Prepared; bind?: Buffer }[];
}

function* frame(): Reading<Frame> {
  const head = yield 5;
  return { type: String.fromCharCode(head[0]!), body: yield head.readInt32BE(1) - 4 };
}

function query(text: string): Buffer {
  const bytes = Buffer.from(`Q\0\0\0\0${text}\0`);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}

const prepare = (text: string): Prepared => ({ text, statement: readSql(text, "postgres"), columns: [] });

function notification(body: Buffer): ServerMessage {
  const fields = new Fields(body.subarray(4));
  const input = [fields.text(), fields.text()];
  return { kind: "push", call: { name: "postgres.notification", subject: "", access: [], input: () => input } };
}

class Postgres implements Conversation {
  readonly client = this.#requests();
  readonly server = this.#replies();
  readonly #owed: Owed[] = [];
  readonly #statements = new Map<string, Prepared>();
  readonly #portals = new Map<string, Batch["executed"][number]>();
  readonly #transaction = new Transaction();
  #pid: number | undefined;
  /** From the last `ReadyForQuery`: idle, in a transaction, or in a failed one. Empty while a batch or a copy is open. */
  #status = "";
  #hasSnapshot = false;
  #isIsolated = false;
  #listens = false;
  #wasExtended = false;
  /** The last request prepared a statement, and ran none. */
  #hasPrepared = false;
  #hasRun = false;

  listens = (): boolean => this.#listens;
  session = (): number | undefined => this.#pid;

  isInTransaction = (): boolean => this.#status === "T" || this.#status === "E";

  hasRun = (): boolean => this.#hasRun;

  ask(question: Question): Buffer | undefined {
    if (question.kind === "time out" || question.kind === "age") return undefined;
    if (question.kind === "roll back") return this.#ask(["ROLLBACK"]);
    const { sessions } = question;
    const isIdle = this.#status === "I";
    // A simple query would end the unnamed statement that the client is about to run.
    if (this.#hasPrepared) return undefined;
    if (!isIdle && !(this.#status === "T" && this.#hasSnapshot)) return undefined;
    const select = `SELECT p, unnest(pg_catalog.pg_blocking_pids(p)) FROM unnest('{${sessions.join()}}'::int[]) p`;
    // A server that lacks the function must not fail the client's transaction.
    return this.#ask(isIdle ? [select] : [`SAVEPOINT inquest; ${select}`, "ROLLBACK TO inquest; RELEASE inquest"]);
  }

  #ask(texts: string[]): Buffer {
    this.#owed.unshift({ kind: "question", queries: texts.length, blockers: new Map() });
    return Buffer.concat(texts.map(query));
  }

  *#requests(): Parser<Request> {
    for (let isOpen = false; !isOpen;) {
      const body = yield (yield 4).readInt32BE() - 4;
      isOpen = body.readUInt16BE() === MAJOR_VERSION;
      if (!isOpen && body.readUInt16BE(2) === CANCEL) {
        yield { awaits: "nothing", call: { name: "postgres.cancel", subject: "", access: [], input: () => [] } };
      } else yield this.#owe({ kind: isOpen ? "startup" : "encryption" });
    }
    for (;;) {
      const type = String.fromCharCode((yield "peek")[0]!);
      if (type === "p" || type === "X") {
        yield* frame();
        yield type === "p" ? this.#owe({ kind: "startup" }) : { awaits: "nothing" };
      } else yield "dcf".includes(type) ? yield* this.#copy() : yield* this.#batch();
    }
  }

  #owe(owed: Owed, call?: WireCall): Request {
    this.#owed.push(owed);
    return { awaits: "reply", ...(call && { call }) };
  }

  /** All the rows of a `COPY FROM STDIN` are one request. */
  *#copy(): Reading<Request> {
    const data: Buffer[] = [];
    // A copy that an extended query began is answered only after another `Sync`.
    const ends = this.#wasExtended ? "S" : "cf";
    for (let next = yield* frame(); !ends.includes(next.type); next = yield* frame()) {
      if (next.type === "d") data.push(next.body);
    }
    const call = { name: "postgres.copy", subject: "", access: [], input: () => [textOrBytes(Buffer.concat(data))] };
    return this.#owe({ kind: "batch", isSynced: true, parts: [], described: [], executed: [] }, call);
  }

  *#batch(): Reading<Request> {
    const batch: Batch = { kind: "batch", isSynced: true, parts: [], described: [], executed: [] };
    for (;;) {
      const { type, body } = yield* frame();
      if (type in ANSWERS) batch.parts.push(type);
      else if (!"QSHF".includes(type)) throw new Error(`no client sends the message ${type}`);
      this.#note(batch, type, body);
      if (type in ANSWERS) continue;
      batch.isSynced = type !== "H";
      this.#wasExtended = type !== "Q";
      if (!batch.isSynced && batch.parts.length === 0) return { awaits: "nothing" };
      const request = this.#owe(batch, this.#callOf(batch));
      const commits = type === "S" && !this.isInTransaction();
      if (commits && batch.executed.some(({ prepared }) => prepared.statement.readsToWrite)) request.commit = COMMIT;
      return request;
    }
  }

  #note({ described, executed }: Batch, type: string, body: Buffer): void {
    const fields = new Fields(body);
    if (type === "Q") executed.push({ prepared: prepare(fields.text()) });
    if (type === "P") this.#statements.set(fields.text(), prepare(fields.text()));
    if (type === "B") {
      const [portal, name] = [fields.text(), fields.text()];
      const prepared = this.#statements.get(name) ?? prepare(`EXECUTE ${name}`);
      this.#portals.set(portal, { prepared, bind: fields.bytes() });
    }
    if (type === "E") {
      const name = fields.text();
      executed.push(this.#portals.get(name) ?? { prepared: prepare(`FETCH ${name}`) });
    }
    if (type === "D" || type === "C") {
      const [isStatement, name] = [fields.bytes(1).toString() === "S", fields.text()];
      if (type === "C") (isStatement ? this.#statements : this.#portals).delete(name);
      else described.push(isStatement ? this.#statements.get(name) : this.#portals.get(name)?.prepared);
    }
  }

  #callOf({ executed }: Batch): WireCall | undefined {
    const statements = executed.map(({ prepared }) => prepared.statement);
    if (statements.every(({ isChatter }) => isChatter)) return undefined;
    return {
      name: "postgres.query",
      subject: statements[0]!.subject,
      access: statements.flatMap((each) => this.#transaction.accessOf(each)),
      input: () =>
        executed.flatMap(({ prepared, bind }) => {
          const values = bind ? parametersOf(bind) : [];
          return values.length > 0 || executed.length > 1 ? [prepared.text, values] : [prepared.text];
        }),
    };
  }

  *#replies(): Parser<ServerMessage> {
    for (;;) {
      yield "peek";
      if (this.#owed[0]?.kind === "encryption") {
        yield 1;
        this.#owed.shift();
        yield bareReply(true);
        continue;
      }
      const first = yield* frame();
      const owed = this.#owed[0];
      if (first.type === "A") yield notification(first.body);
      else if (!owed || "NS".includes(first.type)) yield CHATTER;
      else if (owed.kind === "question") yield this.#answer(owed, first);
      else if (owed.kind !== "batch") yield this.#greeting(first);
      else {
        const frames = yield* this.#replyTo(owed, first);
        this.#owed.shift();
        this.#hasRun = false;
        yield this.#replyOf(owed, frames);
        // After an error, the server skips all up to the next `Sync`.
        while (frames.at(-1)!.type === "E" && this.#owed[0]?.kind === "batch" && !this.#owed[0].isSynced) {
          yield this.#replyOf(this.#owed.shift() as Batch, frames.slice(-1));
        }
      }
    }
  }

  #greeting({ type, body }: Frame): ServerMessage {
    if (type === "K") this.#pid = body.readInt32BE();
    if (type === "Z") this.#status = body.toString();
    if (type === "R" ? NEEDS_NO_ANSWER.includes(body.readInt32BE()) : !"ZE".includes(type)) return CHATTER;
    this.#owed.shift();
    return bareReply(type === "R");
  }

  #answer(question: Owed & { kind: "question" }, { type, body }: Frame): ServerMessage {
    if (type === "E") question.blockers = null;
    if (type === "Z") this.#status = body.toString();
    if (type === "D") {
      const [waiter, holder] = rowOf(body).map(Number) as [number, number];
      question.blockers?.set(waiter, [...(question.blockers.get(waiter) ?? []), holder]);
    }
    if (type !== "Z" || --question.queries > 0) return { kind: "answer" };
    this.#owed.shift();
    return { kind: "answer", blockers: question.blockers };
  }

  *#replyTo(batch: Batch, first: Frame): Reading<Frame[]> {
    const frames = [];
    this.#status = "";
    for (let next = first, answered = 0; ; next = yield* frame()) {
      const { type, body } = next;
      frames.push(next);
      if (type === "Z") this.#status = body.toString();
      if (ANSWERS[batch.parts[answered] ?? ""]?.includes(type)) answered++;
      this.#hasRun = type === "E" || answered === batch.parts.length;
      // A copy goes on only when the client has heard of it, and a fatal error is the last word.
      const isFatal = type === "E" && /(?:^|\0)V(?:FATAL|PANIC)\0/.test(body.toString());
      if ("ZGW".includes(type) || isFatal) return frames;
      if (!batch.isSynced && (type === "E" || answered === batch.parts.length)) return frames;
    }
  }

  #replyOf({ parts, described, executed, isSynced }: Batch, frames: Frame[]): ServerMessage {
    const descriptions = frames.filter(({ type }) => "Tn".includes(type));
    for (const [at, prepared] of described.entries()) {
      if (prepared && descriptions[at]?.type === "T") prepared.columns = columnsOf(descriptions[at].body);
    }
    const statements = executed.map(({ prepared }) => prepared.statement);
    for (const { verb, words } of statements) {
      this.#listens ||= words.has("LISTEN");
      this.#isIsolated ||= words.has("REPEATABLE") || words.has("SERIALIZABLE");
      this.#hasSnapshot ||= verb === "LOCK" ? !this.#isIsolated : !BEFORE_SNAPSHOT.has(verb);
    }
    if (this.#status === "I") this.#hasSnapshot = this.#isIsolated = false;
    this.#hasPrepared = executed.length === 0 && parts.includes("P");
    const prompts = executed.length === 0 && described.length > 0 && frames.at(-1)!.type !== "E" && !isSynced;
    const columns = executed.map(({ prepared }) => prepared.columns);
    const mayCommitPart = statements.some((each) => each.mayCommitPart);
    return {
      kind: "reply",
      prompts,
      mayHaveFailed: frames.some(({ type }) => type === "E"),
      result: () => resultOf(frames, columns, mayCommitPart),
    };
  }
}

export const postgres: Protocol = {
  name: "postgres",
  opener: "client",
  recognises(first) {
    if (first.length < 8) return first[0] === 0 ? undefined : false;
    const [length, major] = [first.readUInt32BE(), first.readUInt16BE(4)];
    return length >= 8 && length <= LONGEST_STARTUP && (major === MAJOR_VERSION || major === SPECIAL_VERSION);
  },
  open: () => new Postgres(),
};
