/** What a test's own source says of a field. No value can tell `(x ?? 0) < 0` from `x < 0`: an object passes both. */
import { createRequire } from "node:module";

type Test = (subject: never) => unknown;

/** A node of ESTree, loosely. */
interface Syntax {
  type: string;
  name?: string;
  operator?: string;
  optional?: boolean;
  [part: string]: unknown;
}

const words = new WeakMap<Test, ReadonlySet<string>>();
const allowances = new WeakMap<Test, Map<string, boolean>>();

/** The names that stand in a test's source. */
export function wordsOf(test: Test): ReadonlySet<string> {
  return words.get(test) ?? words.set(test, new Set(String(test).match(/[\p{ID_Continue}$]+/gu))).get(test)!;
}

const holders = new WeakMap<Test, ReadonlySet<string>>();

/** The names that a test uses only to read fields of, as `value` in `({ value }) => value.balance < 0`. */
export function holdersOf(test: Test): ReadonlySet<string> {
  if (!holders.has(test)) {
    const [reads, others] = [new Set<string>(), new Set<string>()];
    for (const [, name, next] of String(test).matchAll(/([\p{ID_Continue}$]+)\s*(\??\.|[,}])?/gu)) {
      if (next === undefined) others.add(name!);
      else if (next.endsWith(".")) reads.add(name!);
    }
    holders.set(test, new Set([...reads].filter((name) => !others.has(name))));
  }
  return holders.get(test)!;
}

/** Whether a test asks if a field is there, or gives it a default. The parser loads only once that is in question. */
export function allowsAbsence(test: Test, field: string): boolean {
  if (!wordsOf(test).has(field)) return false;
  const known = allowances.get(test) ?? allowances.set(test, new Map()).get(test)!;
  if (!known.has(field)) known.set(field, asksAbout(nodesOf(String(test)), field));
  return known.get(field)!;
}

function nodesOf(source: string): Syntax[] {
  const { parseSync } = createRequire(import.meta.url)("oxc-parser") as typeof import("oxc-parser");
  const parse = (text: string): unknown[] => parseSync("test.js", text, { preserveParens: false }).program.body;
  const parts = parse(`(${source})`);
  // A method's source is no expression.
  if (parts.length === 0) parts.push(...parse(`({${source}})`));
  for (const part of parts) if (typeof part === "object" && part !== null) parts.push(...Object.values(part));
  return parts.filter((part): part is Syntax => typeof (part as Partial<Syntax> | null)?.type === "string");
}

const isNothing = (node: Syntax): boolean =>
  node.name === "undefined" || node.operator === "void" || (node.type === "Literal" && node["value"] === null);

/** The parts of a node whose presence it tests. */
function testedBy(node: Syntax): unknown[] {
  const { left, right } = node as Syntax & Record<"left" | "right", Syntax>;
  const { type, operator } = node;
  if (type === "LogicalExpression") return left.type === type ? [left, left["right"]] : [left];
  if (type === "AssignmentPattern" || operator === "in" || /^(?:\?\?|\|\||&&)=$/.test(operator ?? "")) return [left];
  if (operator === "!" || operator === "typeof") return [node["argument"]];
  if (/^[!=]==?$/.test(operator ?? "")) return [isNothing(right) && left, isNothing(left) && right];
  if (node.optional) return [node["object"]];
  const isHasOwn = /^hasOwn/.test(((node["callee"] as Syntax | undefined)?.["property"] as Syntax)?.name ?? "");
  return isHasOwn ? (node["arguments"] as Syntax[]) : [node["test"]];
}

function asksAbout(nodes: Syntax[], field: string): boolean {
  const names = new Set<unknown>([field]);
  const isField = (part: unknown): boolean => {
    const node = part as Syntax | undefined;
    if (node?.type === "ChainExpression") return isField(node["expression"]);
    if (node?.type === "MemberExpression") return isField(node["property"]);
    return names.has(node?.type === "Literal" ? node["value"] : node?.name);
  };
  for (const node of nodes) {
    // `const b = o.balance` and `{ balance: b }` give it another name.
    const [from, to] = (
      node.type === "Property" ? [node["key"], node["value"]] : [node["init"], node["id"]]
    ) as Syntax[];
    const name = to?.name ?? (to?.["left"] as Syntax | undefined)?.name;
    if (name !== undefined && isField(from)) names.add(name);
  }
  return nodes.some((node) => testedBy(node).some(isField));
}
