/** MySQL's protocol 10, from "Client/Server Protocol" in the documentation of the server's source. */
import { Fields, type Parser, type Reading } from "./framer.js";
import {
  columnOf,
  type Done,
  doneOf,
  encodedNumber,
  type Failure,
  failureOf,
  parametersOf,
  resultOf,
  type ResultSet,
  textRow,
} from "./mysql-values.js";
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
} from "./protocol.js";
import { readSql, Transaction } from "./sql.js";

const VERSION = 10;
const FULL_PACKET = 0xff_ff_ff;
const SSL_REQUEST_LENGTH = 32;
const [OK, MORE_AUTH, LOCAL_FILE, EOF, ERROR] = [0x00, 0x01, 0xfb, 0xfe, 0xff];
const FAST_AUTH_DONE = 3;
const COMMAND = { quit: 1, query: 3, changeUser: 17, prepare: 22, execute: 23, longData: 24, close: 25 };
/** `COM_INIT_DB`, `COM_STATISTICS`, `COM_PING`, `COM_STMT_RESET`, `COM_SET_OPTION` and `COM_RESET_CONNECTION`. */
const ONE_PACKET_REPLIES = [2, 9, 14, 26, 27, 31];
const CAN = { omitEof: 1 << 24, queryAttributes: 1 << 27 };
/** Two kinds of compression, and optional metadata. */
const CHANGES_FRAMES = (1 << 5) | (1 << 26) | (1 << 25);
const [IN_TRANSACTION, MORE_RESULTS] = [1, 8];
const COUNT_FOLLOWS = 8;
const LOOKS_BACK = ["ROW_COUNT", "FOUND_ROWS", "WARNINGS", "ERRORS", "WARNING_COUNT", "DIAGNOSTICS"];
const WAITS = `
  SELECT w.PROCESSLIST_ID, h.PROCESSLIST_ID FROM performance_schema.data_lock_waits
  JOIN performance_schema.threads w ON w.THREAD_ID = REQUESTING_THREAD_ID
  JOIN performance_schema.threads h ON h.THREAD_ID = BLOCKING_THREAD_ID
  UNION SELECT PROCESSLIST_ID, 0 FROM performance_schema.metadata_locks
  JOIN performance_schema.threads ON THREAD_ID = OWNER_THREAD_ID WHERE LOCK_STATUS = 'PENDING'`;

type Owed =
  | { kind: "authentication" | "packet" | "question" }
  | { kind: "prepare"; text: string }
  | { kind: "results"; isBinary: boolean; mayCommitPart: boolean; concernsNext: boolean };

interface Prepared {
  text: string;
  count: number;
  /** A client may send its parameters' types only once. */
  types: number[];
  long: Map<number, Buffer[]>;
}

/** A payload, which may take several packets, and the number of the first. */
function* packet(): Reading<{ body: Buffer; number: number }> {
  const head = yield 4;
  const parts = [yield head.readUIntLE(0, 3)];
  while (parts.at(-1)!.length === FULL_PACKET) parts.push(yield (yield 4).readUIntLE(0, 3));
  return { body: parts.length > 1 ? Buffer.concat(parts) : parts[0]!, number: head[3]! };
}

function* bodies(count: number): Reading<Buffer[]> {
  const read: Buffer[] = [];
  while (read.length < count) read.push((yield* packet()).body);
  return read;
}

class Mysql implements Conversation {
  readonly client = this.#requests();
  readonly server = this.#replies();
  readonly #owed: Owed[] = [];
  readonly #statements = new Map<number, Prepared>();
  readonly #transaction = new Transaction();
  #id: number | undefined;
  #offered = 0;
  #can = 0;
  #sendsFile = false;
  #mayAsk = false;
  #isInTransaction = false;

  listens = (): boolean => false;
  session = (): number | undefined => this.#id;

  isInTransaction = (): boolean => this.#isInTransaction;

  ask({ kind }: Question): Buffer | undefined {
    if (kind !== "roll back" && !(kind === "blockers" && this.#mayAsk)) return undefined;
    const text = kind === "blockers" ? WAITS : "ROLLBACK";
    this.#owed.unshift({ kind: "question" });
    const noAttributes = this.#can & CAN.queryAttributes ? [0, 1] : [];
    const bytes = Buffer.concat([Buffer.from([0, 0, 0, 0, COMMAND.query, ...noAttributes]), Buffer.from(text)]);
    bytes.writeUIntLE(bytes.length - 4, 0, 3);
    return bytes;
  }

  #owe(owed: Owed): Request {
    this.#owed.push(owed);
    return { awaits: "reply" };
  }

  *#requests(): Parser<Request> {
    let { body } = yield* packet();
    if (body.length === SSL_REQUEST_LENGTH) {
      yield { awaits: "nothing", startsTls: true };
      ({ body } = yield* packet());
    }
    this.#can = body.readInt32LE() & this.#offered;
    if (this.#can & CHANGES_FRAMES) throw new Error("the packets are compressed");
    yield this.#owe({ kind: "authentication" });
    for (;;) {
      const next = yield* packet();
      if (next.number === 0) yield this.#command(new Fields(next.body));
      else yield this.#sendsFile ? yield* this.#file(next.body) : this.#owe({ kind: "authentication" });
    }
  }

  *#file(first: Buffer): Reading<Request> {
    const parts = [first];
    while (parts.at(-1)!.length > 0) parts.push((yield* packet()).body);
    this.#sendsFile = false;
    return {
      ...this.#owe({ kind: "results", isBinary: false, mayCommitPart: false, concernsNext: false }),
      call: { name: "mysql.load", subject: "", access: [], input: () => [textOrBytes(Buffer.concat(parts))] },
    };
  }

  #command(fields: Fields): Request {
    const code = fields.uintLE(1);
    const hasAttributes = (this.#can & CAN.queryAttributes) !== 0;
    if (code === COMMAND.quit) return { awaits: "nothing" };
    if (code === COMMAND.changeUser) return this.#owe({ kind: "authentication" });
    if (code === COMMAND.prepare) return this.#owe({ kind: "prepare", text: fields.bytes().toString() });
    if (ONE_PACKET_REPLIES.includes(code)) return this.#owe({ kind: "packet" });
    if (code === COMMAND.query) {
      const [count] = hasAttributes ? [encodedNumber(fields), encodedNumber(fields)] : [0];
      parametersOf(fields, count, true, { types: [], long: new Map() });
      return this.#query(fields.bytes().toString(), undefined);
    }
    if (code < COMMAND.execute || code > COMMAND.close) throw new Error(`the command ${code} is not known`);
    const id = fields.uintLE(4);
    const prepared = this.#statements.get(id);
    if (code === COMMAND.close) this.#statements.delete(id);
    if (code === COMMAND.longData) {
      const index = fields.uintLE(2);
      prepared?.long.set(index, [...(prepared.long.get(index) ?? []), fields.bytes()]);
    }
    if (code !== COMMAND.execute) return { awaits: "nothing" };
    if (!prepared) return this.#query("EXECUTE", []);
    const flags = fields.bytes(5)[0]!;
    const count =
      hasAttributes && (prepared.count > 0 || flags & COUNT_FOLLOWS) ? encodedNumber(fields) : prepared.count;
    const values = parametersOf(fields, count, hasAttributes, prepared).slice(0, prepared.count);
    prepared.long.clear();
    return this.#query(prepared.text, values);
  }

  #query(text: string, values: unknown[] | undefined): Request {
    const statement = readSql(text, "mysql");
    const { verb, subject, words, isChatter, mayCommitPart } = statement;
    const concernsNext = words.has("SQL_CALC_FOUND_ROWS") || (verb === "SET" && words.has("TRANSACTION"));
    const input = (): unknown[] => (values?.length ? [text, values] : [text]);
    return {
      ...this.#owe({ kind: "results", isBinary: !!values, mayCommitPart, concernsNext }),
      looksBack: LOOKS_BACK.some((word) => words.has(word)),
      ...(!isChatter && {
        call: { name: "mysql.query", subject, access: this.#transaction.accessOf(statement), input },
      }),
    };
  }

  *#replies(): Parser<ServerMessage> {
    const greeting = new Fields((yield* packet()).body.subarray(1));
    greeting.text();
    this.#id = greeting.uintLE(4);
    const facts = greeting.bytes(16);
    this.#offered = facts.readUInt16LE(9) | (facts.readUInt16LE(14) << 16);
    yield CHATTER;
    for (;;) {
      const { body } = yield* packet();
      const owed = this.#owed[0];
      if (!owed || (owed.kind === "authentication" && body[0] === MORE_AUTH && body[1] === FAST_AUTH_DONE)) {
        yield CHATTER;
        continue;
      }
      const reply = yield* this.#replyTo(owed, body);
      this.#owed.shift();
      yield reply;
    }
  }

  *#replyTo(owed: Owed, first: Buffer): Reading<ServerMessage> {
    if (owed.kind === "authentication") this.#mayAsk = first[0] === OK;
    if (owed.kind === "prepare" && first[0] === OK) {
      const counts = [first.readUInt16LE(7), first.readUInt16LE(5)];
      this.#statements.set(first.readUInt32LE(1), { text: owed.text, count: counts[0]!, types: [], long: new Map() });
      for (const count of counts) if (count > 0) yield* this.#definitions(count);
    }
    if (owed.kind === "question") {
      const [result] = yield* this.#results(first);
      return { kind: "answer", blockers: result && "rows" in result ? blockersIn(result) : null };
    }
    if (owed.kind !== "results")
      return bareReply(owed.kind === "authentication" && first[0] !== OK && first[0] !== ERROR);
    this.#sendsFile = first[0] === LOCAL_FILE;
    this.#mayAsk = !this.#sendsFile && !owed.concernsNext;
    const results = this.#sendsFile ? [] : yield* this.#results(first);
    return {
      kind: "reply",
      mayHaveFailed: results.some((each) => "errno" in each),
      result: () => resultOf(results, owed.isBinary, owed.mayCommitPart),
    };
  }

  *#definitions(count: number): Reading<Buffer[]> {
    return (yield* bodies(this.#can & CAN.omitEof ? count : count + 1)).slice(0, count);
  }

  *#results(first: Buffer): Reading<(Done | ResultSet | Failure)[]> {
    const results = [];
    for (let body = first; ; { body } = yield* packet()) {
      if (body[0] !== OK && body[0] !== ERROR) {
        const columns = (yield* this.#definitions(encodedNumber(new Fields(body)))).map(columnOf);
        const rows = [];
        for ({ body } = yield* packet(); !endsRows(body); { body } = yield* packet()) rows.push(body);
        if (body[0] === EOF) results.push({ columns, rows });
      }
      if (body[0] === ERROR) return [...results, failureOf(body)];
      const { status, ...done } = body[0] === EOF && !(this.#can & CAN.omitEof) ? { status: body[3]! } : doneOf(body);
      if (body[0] === OK) results.push(done as Done);
      this.#isInTransaction = (status & IN_TRANSACTION) !== 0;
      if (!(status & MORE_RESULTS)) return results;
    }
  }
}

const endsRows = (body: Buffer): boolean => body[0] === ERROR || (body[0] === EOF && body.length < FULL_PACKET);

function blockersIn({ columns, rows }: ResultSet): Blockers {
  const blockers: Blockers = new Map();
  for (const row of rows) {
    const [waiter, holder] = textRow(row, columns).map(Number) as [number, number];
    blockers.set(waiter, [...(blockers.get(waiter) ?? []), holder]);
  }
  return blockers;
}

export const mysql: Protocol = {
  name: "mysql",
  opener: "server",
  recognises(first) {
    // A greeting is shorter than 256 bytes, is packet 0, and goes on with a version such as `8.4.0`.
    const start = [first[0], 0, 0, 0, VERSION];
    if (start.some((byte, at) => at < first.length && first[at] !== byte)) return false;
    return first.length > start.length ? /\d/.test(String.fromCharCode(first[start.length]!)) : undefined;
  },
  open: () => new Mysql(),
};
