/** RESP2 and RESP3, from the "Redis serialization protocol specification". */
import { createHash } from "node:crypto";
import { line, type Parser, type Reading } from "./framer.js";
import {
  CHATTER,
  type Conversation,
  type Protocol,
  type Question,
  type Request,
  type Result,
  type ServerMessage,
  textOrBytes,
  type WireCall,
} from "./protocol.js";
import { accessOf, isChatter, SCRIPTS, timeoutOf } from "./redis-commands.js";

type Value = Buffer | string | number | bigint | boolean | null | Failure | Value[] | Map<Value, Value>;

class Failure {
  constructor(readonly message: string) {}
}

const DEEPEST = 512;
const SUBSCRIPTION = /^([ps]?)(un)?subscribe$/;
const MESSAGE = /^[ps]?message$/;
/** A script that is turned down with one of these never began. */
const NEVER_RAN =
  /^(?:NOSCRIPT|NOAUTH|LOADING|BUSY|MOVED|ASK|CROSSSLOT|ERR Error compiling|ERR wrong number of arguments for ')/;
/** `PEXPIRE` deletes a key that is given no time. */
const AGEING = `for at, key in ipairs(KEYS) do
  local left = redis.call("pttl", key)
  if left >= 0 then redis.call("pexpire", key, string.format("%d", left - ARGV[at])) end
end`;

function lengthOf(text: string): number {
  if (!/^(?:\d+|-1)$/.test(text)) throw new Error(`${text} is no length`);
  return Number(text);
}

function* value(depth = 0): Reading<Value> {
  const head = yield* line();
  const [type = "", text] = [head[0], head.slice(1)];
  if (type === "+") return text;
  if (type === "-") return new Failure(text);
  if (type === "_") return null;
  if (type === "#") return text === "t";
  if (type === ",") return Number(text.replace("inf", "Infinity"));
  if (type === ":" || type === "(") return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
  if (!"$!=*~>%|".includes(type) || depth > DEEPEST) throw new Error(`${type} begins no value`);
  const length = lengthOf(text);
  if (length < 0) return null;
  if ("$!=".includes(type)) {
    const bytes = (yield length + 2).subarray(type === "=" ? "txt:".length : 0, length);
    return type === "!" ? new Failure(bytes.toString()) : bytes;
  }
  const items: Value[] = [];
  const isMap = "%|".includes(type);
  while (items.length < (isMap ? 2 * length : length)) items.push(yield* value(depth + 1));
  // Attributes only annotate the value that follows them.
  if (type === "|") return yield* value(depth + 1);
  return isMap ? new Map(items.flatMap((key, at) => (at % 2 ? [] : [[key, items[at + 1]!] as const]))) : items;
}

function plain(from: Value): unknown {
  if (Buffer.isBuffer(from)) return textOrBytes(from);
  if (from instanceof Failure) return { code: from.message.split(" ")[0], message: from.message };
  if (from instanceof Map) return Object.fromEntries([...from].map(([key, each]) => [String(key), plain(each)]));
  return Array.isArray(from) ? from.map(plain) : from;
}

function resultOf(name: string, reply: Value): Result {
  if (!(reply instanceof Failure)) return { outcome: "ok", output: plain(reply) };
  // A script keeps what it wrote before it failed.
  return {
    outcome: SCRIPTS.has(name) && !NEVER_RAN.test(reply.message) ? "error" : "refused",
    error: plain(reply) as object,
  };
}

function* command(): Reading<Buffer[]> {
  const isInline = (yield "peek").toString() !== "*";
  const words = isInline ? ((yield* line()).match(/\S+/g) ?? []).map((word) => Buffer.from(word)) : yield* value();
  if (!Array.isArray(words) || !words.every((word) => Buffer.isBuffer(word))) throw new Error("this is no command");
  return words;
}

function commandFor(question: Question): string[] | undefined {
  if (question.kind === "time out") return ["CLIENT", "UNBLOCK", String(question.session)];
  if (question.kind !== "age") return undefined;
  const { ages } = question;
  return [
    "EVAL",
    AGEING,
    String(ages.length),
    ...ages.map(([key]) => key),
    ...ages.map(([, age]) => String(Math.ceil(age))),
  ];
}

class Redis implements Conversation {
  readonly client = this.#requests();
  readonly server = this.#replies();
  /** The commands that the server has yet to answer. A question of ours has no name. */
  readonly #owed: { name?: string; args: Buffer[] }[] = [];
  /** The channels that the server has confirmed, by the first letter of their command. */
  readonly #channels = { "": new Set<string>(), p: new Set<string>(), s: new Set<string>() };
  /** A client sends a script's text once, and then its hash. Both are recorded as the first was. */
  readonly #scripts = new Map<string, Buffer>();
  /** The commands since `MULTI`. They have no effect until `EXEC`, so they are one call with it. */
  #queued: WireCall[] | undefined;
  #serverIsQueueing = false;
  #id: number | undefined;
  #isResp3 = false;
  #monitors = false;
  #tracks = false;
  #watches = false;

  listens = (): boolean => this.#monitors || this.#tracks || this.#isSubscribed();

  watches = (): boolean => this.#watches;

  session = (): number | undefined => this.#id;

  /** Redis has no locks. Any command shows that it has done all that was sent before. */
  ask(question: Question): Buffer | undefined {
    const isLimited = !this.#isResp3 && this.#isSubscribed();
    if (this.#serverIsQueueing || this.#monitors || (question.kind !== "blockers" && isLimited)) return undefined;
    const words = commandFor(question) ?? (isLimited || this.#id !== undefined ? ["PING"] : ["CLIENT", "ID"]);
    this.#owed.unshift({ args: words.map((word) => Buffer.from(word)) });
    const parts = words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`);
    return Buffer.from(`*${words.length}\r\n${parts.join("")}`);
  }

  #isSubscribed(): boolean {
    return Object.values(this.#channels).some(({ size }) => size > 0);
  }

  *#requests(): Parser<Request> {
    for (;;) {
      const [first, ...args] = yield* command();
      const name = first?.toString().toLowerCase();
      if (name === undefined) yield { awaits: "nothing" };
      else if (name === "client" && /^reply$/i.test(String(args[0]))) throw new Error("replies may be turned off");
      else {
        this.#owed.push({ name, args });
        const call = this.#callOf(name, args);
        const timeout = call && timeoutOf(name, args);
        yield timeout ? { awaits: "event", call, timeout } : { awaits: "reply", ...(call && { call }) };
      }
    }
  }

  #callOf(name: string, args: Buffer[]): WireCall | undefined {
    const queued = this.#queued;
    if (name === "multi") this.#queued ??= [];
    if (name === "exec" || name === "discard" || name === "reset") this.#queued = undefined;
    if (name === "exec" && queued) {
      const input = (): unknown[] => queued.map((each) => [each.name.slice("redis.".length), ...each.input()]);
      return { name: "redis.exec", subject: "", access: queued.flatMap(({ access }) => access), input };
    }
    const script = name === "eval" ? args[0] : name === "script" && /^load$/i.test(String(args[0])) && args[1];
    if (script) this.#scripts.set(createHash("sha1").update(script).digest("hex"), script);
    if (isChatter(name, args)) return undefined;
    if (name === "evalsha") [name, args] = ["eval", args.with(0, this.#scripts.get(String(args[0])) ?? args[0]!)];
    const call = {
      name: `redis.${name}`,
      subject: "",
      access: accessOf(name, args),
      input: () => args.map(textOrBytes),
    };
    if (!this.#queued) return call;
    this.#queued.push(call);
    return undefined;
  }

  *#replies(): Parser<ServerMessage> {
    for (let confirmed = 0; ;) {
      const isPush = (yield "peek").toString() === ">";
      const reply = yield* value();
      const owed = this.#owed[0];
      const isEvent = isPush || (!this.#isResp3 && (this.#isSubscribed() || SUBSCRIPTION.test(owed?.name ?? "")));
      const [kind, ...rest] = isEvent && Array.isArray(reply) ? reply : [];
      const [, family, leaves] = SUBSCRIPTION.exec(String(kind)) ?? [];
      if (family !== undefined) {
        const channels = this.#channels[family as "" | "p" | "s"];
        if (leaves) channels.delete(String(rest[0]));
        else channels.add(String(rest[0]));
        // Each channel has a confirmation of its own, and the last is the reply.
        if (
          owed?.name !== String(kind) ||
          (owed.args.length > 0 ? ++confirmed < owed.args.length : channels.size > 0)
        ) {
          yield CHATTER;
          continue;
        }
        confirmed = 0;
      } else if (isPush || MESSAGE.test(String(kind)) || (this.#monitors && /^\d+\.\d+ \[/.test(String(reply)))) {
        const input = (): unknown[] => (kind ? rest : [reply]).map(plain);
        yield { kind: "push", call: { name: "redis.message", subject: "", access: [], input } };
        continue;
      }
      this.#owed.shift();
      if (!owed) yield CHATTER;
      else if (owed.name === undefined) {
        // No session has the number 0, so a server that will not tell is asked only once.
        if (String(owed.args[1]) === "ID") this.#id = typeof reply === "number" ? reply : 0;
        yield { kind: "answer", blockers: new Map() };
      } else {
        if (!(reply instanceof Failure) || owed.name === "exec") this.#follow(owed.name, owed.args, reply);
        yield { kind: "reply", mayHaveFailed: reply instanceof Failure, result: () => resultOf(owed.name!, reply) };
      }
    }
  }

  /** Notes how a command that succeeded has changed the connection. */
  #follow(name: string, [first]: Buffer[], reply: Value): void {
    if (name === "hello") this.#isResp3 = reply instanceof Map;
    if (["multi", "exec", "discard", "reset"].includes(name)) this.#serverIsQueueing = name === "multi";
    if (["watch", "unwatch", "exec", "discard", "reset"].includes(name)) this.#watches = name === "watch";
    if (name === "monitor") this.#monitors = true;
    if (name === "client" && /^tracking$/i.test(String(first))) this.#tracks = true;
    if (name !== "reset") return;
    this.#isResp3 = this.#monitors = this.#tracks = false;
    for (const channels of Object.values(this.#channels)) channels.clear();
  }
}

export const redis: Protocol = {
  name: "redis",
  opener: "client",
  recognises(first) {
    const text = first.toString("latin1", 0, 16);
    return /^\*\d+\r\n\$/.test(text) || (/^\*\d{0,9}(?:\r\n?)?$/.test(text) ? undefined : false);
  },
  open: () => new Redis(),
};
