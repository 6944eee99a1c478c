/** What Redis's commands touch, from its command reference. A command that is not listed writes its first argument. */
import type { Access } from "./protocol.js";

const setOf = (names: string): Set<string> => new Set(names.trim().split(/\s+/));

export const SCRIPTS = setOf("eval evalsha fcall");
const CHATTER = setOf("hello auth select info command ping quit reset readonly readwrite asking multi discard");
/** Commands that are chatter but for these subcommands. */
const NOT_CHATTER: Record<string, RegExp> = {
  client: /^(?:kill|unblock|pause|unpause|list)$/i,
  script: /^(?:flush|kill)$/i,
  cluster: /^(?!slots$|shards$|nodes$|info$)/i,
};
const BLOCKING = setOf("blpop brpop brpoplpush blmove blmpop bzpopmin bzpopmax bzmpop");
const READS = setOf(`
  get mget getrange strlen getbit bitcount bitpos exists type ttl pttl expiretime pexpiretime dump keys scan dbsize watch
  hget hmget hgetall hkeys hvals hlen hexists hstrlen hscan hrandfield lrange llen lindex lpos pfcount
  smembers sismember smismember scard srandmember sscan sinter sunion sdiff sintercard
  zrange zrevrange zrangebyscore zrevrangebyscore zrangebylex zscore zmscore zrank zrevrank zcard zcount zscan zrandmember
  xrange xrevrange xlen xread xpending geopos geodist geosearch json.get eval_ro evalsha_ro fcall_ro time
  subscribe psubscribe ssubscribe`);
const ALL_KEYS = setOf(`
  mget del unlink exists touch watch sinter sunion sdiff sinterstore sunionstore sdiffstore pfcount pfmerge
  subscribe psubscribe ssubscribe`);
const TWO_KEYS = setOf("rename renamenx copy smove lmove blmove rpoplpush brpoplpush");
const ALL_BUT_TIMEOUT = setOf("blpop brpop bzpopmin bzpopmax");
const WHOLE_STORE = setOf("keys scan dbsize flushdb flushall");
/** Where the number of keys stands, with the keys after it. */
const COUNTED: Record<string, number> = {
  ...Object.fromEntries(
    ["eval", "evalsha", "fcall", "eval_ro", "evalsha_ro", "fcall_ro", "blmpop", "bzmpop"].map((name) => [name, 1]),
  ),
  lmpop: 0,
  zmpop: 0,
  sintercard: 0,
};

export const isChatter = (name: string, [subcommand]: readonly Buffer[]): boolean =>
  CHATTER.has(name) || (Object.hasOwn(NOT_CHATTER, name) && !NOT_CHATTER[name]!.test(String(subcommand)));

const indexOf = (args: readonly Buffer[], word: string): number =>
  args.findIndex((arg) => arg.length === word.length && arg.toString().toLowerCase() === word);

/** How many milliseconds a command may block for, if it may. */
export function timeoutOf(name: string, args: readonly Buffer[]): number | undefined {
  const option = name.startsWith("xread") ? indexOf(args, "block") : -1;
  if (option >= 0) return Number(args[option + 1]) || Infinity;
  return BLOCKING.has(name) ? 1000 * Number(args.at(name.endsWith("mpop") ? 0 : -1)) || Infinity : undefined;
}

function keysOf(name: string, args: readonly Buffer[]): readonly (Buffer | string)[] {
  if (WHOLE_STORE.has(name)) return ["*"];
  if (ALL_KEYS.has(name)) return args;
  if (TWO_KEYS.has(name)) return args.slice(0, 2);
  if (ALL_BUT_TIMEOUT.has(name)) return args.slice(0, -1);
  if (name === "mset" || name === "msetnx") return args.filter((_, at) => at % 2 === 0);
  if (name === "xgroup") return args.slice(1, 2);
  if (name.startsWith("xread")) {
    const streams = args.slice(indexOf(args, "streams") + 1);
    return streams.slice(0, streams.length / 2);
  }
  if (!Object.hasOwn(COUNTED, name)) return args.slice(0, 1);
  const [count, ...keys] = args.slice(COUNTED[name]);
  return Number(count) > 0 ? keys.slice(0, Number(count)) : ["*"];
}

export const accessOf = (name: string, args: readonly Buffer[]): Access[] =>
  keysOf(name, args).map((key) => ({ resource: `redis:${String(key)}`, writes: !READS.has(name) }));
