import { inspect } from "node:util";
import { pack, unpack } from "msgpackr";
import { type Case, table } from "../table.js";
import { decode, decodeEach, encode, Encoder, Gap, isGap, LIMITS, unbrokenLength } from "./subject.js";

/** Tells apart all that a value can differ in: classes, hidden fields, holes, signs, cycles. */
const shown = (value: unknown): string => inspect(value, { depth: null, showHidden: true, breakLength: Infinity });
const again = (value: unknown): unknown => decode(Buffer.from(encode(value)));
const treeOf = (value: unknown): string => JSON.stringify(unpack(encode(value)));
const fromTree = (tree: unknown): string => shown(decode(pack(tree)));

function errorOf<E extends Error>(error: E, fields: object = {}): E {
  return Object.assign(Object.defineProperty(error, "stack", { value: `${error.name}: at here` }), fields);
}

function cyclic(): unknown {
  const list: unknown[] = [
    new Date(0),
    new Gap("first"),
    /a/,
    Buffer.from("a"),
    Object(1),
    new Set(),
    errorOf(new Error("a")),
  ];
  const last = { list };
  list.push(last, new Map([[last, list]]));
  return list;
}

const ENCODES = {
  get a() {
    return encode([2]).length;
  },
};

function sharesMany(): string {
  const objects = Array.from({ length: 20 }, (_, at) => ({ at }));
  const twice = [...objects, ...objects];
  const copies = [again(twice), again(twice)] as (typeof twice)[];
  return String(copies.every((copy) => copy.every((each, at) => each === copy[at % 20] && each.at === at % 20)));
}

/** A value for each tag, with the tree that the format gives it. */
const VALUES: [value: unknown, tree?: string][] = [
  [new Uint8Array([1]).buffer, '[13,"ArrayBuffer",{"type":"Buffer","data":[1]}]'],
  [[null, true, 1.5, 0, "text"], '[2,null,true,1.5,0,"text"]'],
  [[NaN, -Infinity, 2 ** 53, ""]],
  [undefined, "[0]"],
  [-0, "[4]"],
  ["é", '"é"'],
  [-12n, '[6,"-12"]'],
  [["\ud800", `\ufeff${"long ".repeat(20)}`, { "\udfff": 1 }]],
  ["\ufeff", '[5,{"type":"Buffer","data":[255,254]}]'],
  [{ a: 1 }, '[1,"a",1]'],
  [JSON.parse('{"__proto__":{"a":1}}')],
  [Object.assign(Object.create(null), { a: 1 }), '[7,"a",1]'],
  [Object.assign([], { 1: "a", length: 3 }), '[8,3,"1","a"]'],
  [Object.assign([], { 0: "a", length: 2, extra: 1 })],
  [Object.assign(["a"], { extra: 1 })],
  [[undefined], "[2,[0]]"],
  [new Date(5), "[9,5]"],
  [/a/gi, '[10,"a","gi"]'],
  [
    new Map([
      [1, [2]],
      [3, [4]],
    ]),
    "[11,1,[2,2],3,[2,4]]",
  ],
  [new Set([1, 2]), "[12,1,2]"],
  [[Buffer.from("ab"), new Uint8Array([1, 2]).buffer, new Float64Array([1.5]), new DataView(new ArrayBuffer(1))]],
  [errorOf(new TypeError("a", { cause: 1 }), { code: 7 })],
  [errorOf(new AggregateError([errorOf(new RangeError("b"))], "a"))],
  [errorOf(new Error("a")), '[14,"Error","stack","Error: at here",false,"message","a",false]'],
  [Object(1), "[15,1]"],
  [new Gap("big"), '[16,"big"]'],
  [cyclic()],
];

const nested = (depth: number, wrap: (inner: unknown) => unknown[]): unknown =>
  Array.from({ length: depth }).reduce(wrap, [0]);
const TOO_DEEP = "throws Error: a value is nested more than 1000 deep";
const DEEPEST = LIMITS.valueDepth + 32;
const NESTS: Record<string, (inner: unknown) => unknown[]> = {
  objects: (inner) => [1, "a", inner],
  arrays: (inner) => [2, inner],
  keys: (inner) => [11, inner, 1],
  values: (inner) => [11, 1, inner],
  sets: (inner) => [12, inner],
  errors: (inner) => [14, "Error", "a", inner, true],
  boxes: (inner) => [15, inner],
};
/** Packed once, since that takes longer than to refuse them. */
const DEEP = Object.entries(NESTS).map(([name, wrap]) => [name, Buffer.from(pack(nested(DEEPEST + 1, wrap)))] as const);
const JUST_FITS = Buffer.from(pack(nested(DEEPEST, NESTS["arrays"]!)));

const MALFORMED: Record<string, unknown[]> = {
  "a tagged list": [{ a: 1 }],
  text: [
    [5, "a"],
    [6, 1],
    [6, [4, Buffer.from("ab")]],
    [6, { 0: 5, 1: Buffer.from("1", "utf16le") }],
  ],
  "a value for each key": [
    [1, "a"],
    [11, 1],
  ],
  "a length": [[8, "3"]],
  "a reference to an earlier object": [
    [3, 0],
    [2, [3, "0"]],
  ],
  "a time": [[9, "5"]],
  "a class and bytes": [
    [13, "Date", Buffer.from("a")],
    [13, ["Uint8Array"], Buffer.from("a")],
    [13, "Buffer", 1],
  ],
};

const attributes = (holder: unknown, key: string): string =>
  JSON.stringify(Object.getOwnPropertyDescriptor(holder, key));

export const values = table("the codec", {
  "each value comes back as it was": [
    ...VALUES.map(([value], at): Case => [`value ${at}`, shown(value), () => shown(again(value))]),
    ["many objects, each twice", "true", sharesMany],
    ["a view of a larger buffer", "<Buffer 62>", () => inspect(again(Buffer.from("abc").subarray(1, 2)))],
    ["values end to end", "[ 1, [ 2 ] ]", () => inspect(decodeEach(new Encoder().add(1).add([2]).take()))],
    ["their size", "4", () => String(new Encoder().add(1).add([2]).size)],
    ["one that is encoded within another", "[ 1, { a: 3 } ]", () => inspect(again([1, ENCODES]))],
    [
      "a hidden field",
      '{"value":"a","writable":true,"enumerable":false,"configurable":true}',
      () => attributes(again(new Error("a")), "message"),
    ],
    [
      "an error with no fields",
      "[] 10",
      () => `${inspect(Reflect.ownKeys(decode(pack([14, "toString"])) as Error))} ${Error.stackTraceLimit}`,
    ],
    ["an error of a strange class", "Error", () => (decode(pack([14, "Strange"])) as Error).constructor.name],
    [
      "each error's class",
      "TypeError,AggregateError",
      () => (again([new TypeError("a"), new AggregateError([])]) as Error[]).map(({ name }) => name).join(),
    ],
    ["shared memory", "ArrayBuffer", () => (again(new SharedArrayBuffer(1)) as ArrayBuffer).constructor.name],
    ["an integer of 64 bits", "5", () => shown(decode(Buffer.from("d30000000000000005", "hex")))],
    [
      "an array's first hole",
      "2 1",
      () => `${unbrokenLength(Object.assign([1, undefined], { 3: 1 }))} ${unbrokenLength([1, 2], 1)}`,
    ],
  ],

  "the bytes are those of the format": VALUES.flatMap(([value, tree]): Case[] =>
    tree ? [[tree, tree, () => treeOf(value)]] : [],
  ),

  "what cannot be stored is marked": [
    ["a function", "Gap { reason: 'a function' }", () => inspect(again(() => 1))],
    [
      "gaps",
      "true,true,false,false,false",
      () => [new Gap(""), { [Symbol.for("inquest.gap")]: true }, {}, null, 1].map(isGap).join(),
    ],
    ["a gap's mark", "true", () => String(Reflect.get(new Gap(""), Symbol.for("inquest.gap")))],
    ["an instance", "{ a: 1 }", () => shown(again(Object.assign(Object.create({}), { a: 1 })))],
  ],

  "bytes that were not written by it are refused": [
    ...Object.entries(MALFORMED).flatMap(([wanted, trees]) =>
      trees.map((tree): Case => [inspect(tree), `throws Error: expected ${wanted}`, () => fromTree(tree)]),
    ),
    [
      "an extension of MessagePack",
      "throws Error: Structured clone extension is disabled",
      () => shown(decode(Buffer.from("d669000000019100", "hex"))),
    ],
    ["an unknown tag", "throws Error: unknown tag 99", () => fromTree([99])],
    ["bytes that end early", "throws RangeError", () => shown(decode(Buffer.from("cb00", "hex")))],
    [
      "no bytes for a list",
      "throws Error: Unexpected end of MessagePack data",
      () => shown(decode(Buffer.from("92", "hex"))),
    ],
  ],
});

/** By itself, since it takes longer than all the rest. */
export const depth = table("the codec's depth", {
  "nesting past the limit is refused": [
    ["the nesting that is allowed", "true", () => String(Array.isArray(decode(JUST_FITS)))],
    ...DEEP.map(([name, bytes]): Case => [`deep ${name}`, TOO_DEEP, () => typeof decode(bytes)]),
    ["too deep to unpack", TOO_DEEP, () => typeof decode(Buffer.alloc(100_000, 0x91))],
  ],
});
