/** MongoDB's `OP_MSG`, and the `OP_QUERY` that opens a connection, from "MongoDB Wire Protocol" in its manual. */
import { createRequire } from "node:module";
import type { Document } from "bson";
import type { Parser, Reading } from "./framer.js";
import {
  CHATTER,
  type Conversation,
  type Protocol,
  type Request,
  type Result,
  type ServerMessage,
} from "./protocol.js";

let library: typeof import("bson") | undefined;

/** Loaded when first needed, since every worker loads this file. */
const bson = (): typeof import("bson") => (library ??= createRequire(import.meta.url)("bson"));

const [OP_QUERY, OP_MSG] = [2004, 2013];
const HEADER_LENGTH = 16;
const [HAS_CHECKSUM, MORE_TO_COME] = [1, 2];
const setOf = (names: string): Set<string> => new Set(names.split(" "));
const CHATTER_COMMANDS = setOf(
  "hello ismaster isMaster ping buildInfo buildinfo saslStart saslContinue authenticate endSessions killCursors",
);
const READS = setOf("find count distinct aggregate getMore listCollections listIndexes listDatabases");
/** These tell sessions and moments apart, and so differ between equal runs. */
const BOOKKEEPING = setOf("lsid txnNumber $clusterTime operationTime $readPreference electionId opTime");
/** Commands that write one document, or a list of them in order. If the first is turned down, nothing has changed. */
const ALL_OR_NOTHING = setOf("findAndModify findandmodify create createIndexes drop commitTransaction");
/** The network, a shutdown, a change of primary or a time limit cut the command off. */
const DOUBTFUL = [6, 7, 50, 64, 89, 91, 189, 262, 9001, 11_600, 11_601, 11_602];
const WRITE_CONFLICT = 112;

interface Message {
  isModern: boolean;
  moreToCome: boolean;
  /** Its sections, after the flags. */
  sections: Buffer;
}

function* message(): Reading<Message> {
  const header = yield HEADER_LENGTH;
  const body = yield header.readInt32LE() - HEADER_LENGTH;
  const opcode = header.readInt32LE(12);
  if (opcode !== OP_MSG && opcode !== OP_QUERY && opcode !== 1) throw new Error(`the opcode ${opcode} is not known`);
  const flags = opcode === OP_MSG ? body.readUInt32LE() : 0;
  const sections = body.subarray(4, flags & HAS_CHECKSUM ? -4 : undefined);
  return { isModern: opcode === OP_MSG, moreToCome: (flags & MORE_TO_COME) !== 0, sections };
}

/** The body, with each sequence of documents as one more field. */
function documentOf(sections: Buffer): Document {
  const sized = (bytes: Buffer, at: number): Buffer => bytes.subarray(at, at + Math.max(bytes.readInt32LE(at), 4));
  const sequences: Document = {};
  let body: Document = {};
  for (let at = 0; at < sections.length;) {
    const section = sized(sections, at + 1);
    if (sections[at] === 0) body = bson().deserialize(section, { bsonRegExp: true });
    else {
      const documents: Document[] = [];
      const nameEnd = section.indexOf(0, 4);
      for (let next = nameEnd + 1; next < section.length; next += section.readInt32LE(next)) {
        documents.push(bson().deserialize(sized(section, next), { bsonRegExp: true }));
      }
      sequences[section.toString("utf8", 4, nameEnd)] = documents;
    }
    at += 1 + section.length;
  }
  return { ...body, ...sequences };
}

const plain = (document: Document): unknown =>
  bson().EJSON.serialize(Object.fromEntries(Object.entries(document).filter(([key]) => !BOOKKEEPING.has(key))));

function resultOf(name: string, command: Document, reply: Document): Result {
  const failure = reply["writeConcernError"] ?? reply["writeErrors"]?.[0] ?? (reply["ok"] ? undefined : reply);
  if (!failure) return { outcome: "ok", output: plain(reply) };
  const error = { code: failure.code, message: failure.errmsg };
  if (reply["writeConcernError"] || DOUBTFUL.includes(failure.code)) return { outcome: "unknown", error };
  const writes: Document[] = command["updates"] ?? command["deletes"] ?? [];
  // A write to many documents may fail at any of them, and then reports none.
  const isPartial = reply["n"] > 0 || writes.some((each) => each["multi"] || each["limit"] === 0);
  const didNothing = reply["ok"] ? !isPartial : !mayWrite(name, command) || ALL_OR_NOTHING.has(name);
  return { outcome: didNothing || failure.code === WRITE_CONFLICT ? "refused" : "error", error };
}

const mayWrite = (name: string, command: Document): boolean =>
  !READS.has(name) || [command["pipeline"]].flat().some((stage) => stage?.$out || stage?.$merge);

class Mongodb implements Conversation {
  readonly client = this.#requests();
  readonly server = this.#replies();
  readonly #owed: { name: string; command: Document }[] = [];
  #tails = false;

  listens = (): boolean => false;

  *#requests(): Parser<Request> {
    for (;;) {
      const { isModern, moreToCome, sections } = yield* message();
      const command = isModern ? documentOf(sections) : { hello: 1 };
      const name = Object.keys(command)[0] ?? "";
      if (!moreToCome) this.#owed.push({ name, command });
      this.#tails ||= !!(command["awaitData"] || command["pipeline"]?.[0]?.$changeStream);
      const mayWait = "maxAwaitTimeMS" in command || (name === "getMore" && (this.#tails || "maxTimeMS" in command));
      const awaits = moreToCome ? "nothing" : mayWait ? "event" : "reply";
      const collection = [command[name], command["collection"]].find((each) => typeof each === "string") ?? "*";
      const call = {
        name: `mongodb.${name}`,
        subject: collection.replaceAll(/\d+/g, "#"),
        access: [{ resource: `mongodb:${collection}`, writes: mayWrite(name, command) }],
        input: () => [plain(command)],
      };
      yield CHATTER_COMMANDS.has(name) ? { awaits } : { awaits, call };
    }
  }

  *#replies(): Parser<ServerMessage> {
    for (let isStreaming = false; ;) {
      const { isModern, moreToCome, sections } = yield* message();
      // A monitor's `hello` is answered again and again.
      const owed = isStreaming ? undefined : this.#owed.shift();
      isStreaming = moreToCome;
      const result = (): Result => resultOf(owed!.name, owed!.command, isModern ? documentOf(sections) : { ok: 1 });
      yield owed ? { kind: "reply", mayHaveFailed: sections.includes("errmsg"), result } : CHATTER;
    }
  }
}

export const mongodb: Protocol = {
  name: "mongodb",
  opener: "client",
  recognises(first) {
    // A first message is shorter than 64 KiB, and answers none.
    if ([2, 3, 8, 9, 10, 11].some((at) => first[at])) return false;
    return first.length < HEADER_LENGTH ? undefined : [OP_QUERY, OP_MSG].includes(first.readInt32LE(12));
  },
  open: () => new Mongodb(),
};
