/** The ways in which a mutant is derived. Each is given every node, and proposes text for it. */
import { declaredBy, holds, isDirective, isFunction, namesIn, type Node, type Place, statementsOf } from "./tree.js";

/** Text for a node, or for the span from it to `last`. */
export interface Proposal {
  text: string;
  last?: Node;
}

type Operator = (place: Place, textOf: (span: { start: number; end: number }) => string) => (string | Proposal)[];

type Table = Record<string, string[]>;
const lookUp = (table: Table, key: string): string[] => (Object.hasOwn(table, key) ? table[key]! : []);

const ARITHMETIC: Table = { "+": ["-"], "-": ["+"], "*": ["/"], "/": ["*"], "%": ["*"] };
const COMPARISON: Table = {
  "<": ["<=", ">="],
  "<=": ["<", ">"],
  ">": [">=", "<="],
  ">=": [">", "<"],
  "==": ["!="],
  "!=": ["=="],
  "===": ["!=="],
  "!==": ["==="],
};
const LOGICAL: Table = { "&&": ["||"], "||": ["&&"], "??": ["&&"] };
const ASSIGNMENT: Table = {
  "+=": ["-="],
  "-=": ["+="],
  "*=": ["/="],
  "/=": ["*="],
  "&&=": ["||="],
  "||=": ["&&="],
  "??=": ["&&="],
};
const OPPOSITES: Table = Object.fromEntries(
  ["startsWith endsWith", "some every", "min max", "toUpperCase toLowerCase", "trimStart trimEnd", "shift pop"]
    .map((pair) => pair.split(" "))
    .flatMap(([a, b]) => [
      [a, [b]],
      [b, [a]],
    ]),
);
const DROPPABLE = new Set(["filter", "slice", "sort", "toSorted", "reverse", "toReversed", "trim", "substring"]);

const isText = (node: Node): boolean =>
  node.type === "TemplateLiteral" || (node.type === "Literal" && typeof node.value === "string");
const isAwait = (node: Node): boolean => node.type === "AwaitExpression";
const isSuper = (node: Node): boolean => node.type === "CallExpression" && node.callee.type === "Super";

/** Changes an infix operator. Parentheses keep the grouping where `&&`, `||` and `??` would bind otherwise. */
const infix =
  (type: Node["type"], table: Table): Operator =>
  ({ node, parent }, textOf) => {
    if (node.type !== type) return [];
    const { left, right, operator } = node as Extract<Node, { type: "LogicalExpression" }>;
    if (operator.startsWith("+") && (isText(left) || isText(right))) return [];
    const group = (text: string, beside: Node): string =>
      type === "LogicalExpression" && beside.type === type ? `(${text})` : text;
    return lookUp(table, operator).map((other) =>
      group(`${group(textOf(left), left)} ${other} ${group(textOf(right), right)}`, parent!.node),
    );
  };

/** The parts of `object.name(…)`. */
function methodCall(node: Node): { object: Node; property: Node; name: string } | undefined {
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  const { object, property, computed } = node.callee;
  const isPlain = !computed && property.type === "Identifier" && object.type !== "Super";
  return isPlain ? { object, property, name: property.name } : undefined;
}

const renamed = (node: Node, property: Node, name: string, textOf: Parameters<Operator>[1]): string =>
  textOf({ start: node.start, end: property.start }) + name + textOf({ start: property.end, end: node.end });

const condition: Operator = ({ node, parent, key }) => {
  const around = parent?.node;
  if (node.type === "Literal" || !around) return [];
  if (key === "test" && around.type !== "SwitchCase")
    return around.type === "IfStatement" || around.type === "ConditionalExpression" ? ["true", "false"] : ["false"];
  // The value that takes this operand out of the decision.
  const isOperand = around.type === "LogicalExpression" && around.operator !== "??" && node.type !== around.type;
  return isOperand ? [String(around.operator === "&&")] : [];
};

const literal: Operator = ({ node, parent, key }) => {
  if (node.type === "Literal" && typeof node.value === "boolean") return [String(!node.value)];
  if (node.type === "ArrayExpression") return node.elements.length > 0 ? ["[]"] : [];
  if (node.type === "ObjectExpression") return node.properties.length > 0 ? ["{}"] : [];
  const around = parent?.node;
  const isRequired =
    around?.type === "CallExpression" && around.callee.type === "Identifier" && around.callee.name === "require";
  if (!isText(node) || isRequired || key === "quasi" || around?.type === "JSXAttribute") return [];
  return [node.end - node.start > 2 ? '""' : '"mutant"'];
};

const isDroppable = (node: Node): boolean => node.type === "ExpressionStatement" && !holds(node, isSuper);

const block: Operator = ({ node, parent, key }) => {
  if (parent?.node.type === "ArrowFunctionExpression" && key === "body" && node.type !== "BlockStatement")
    return node.type === "Identifier" && node.name === "undefined" ? [] : ["undefined"];
  if (node.type !== "BlockStatement" || key === "finalizer") return [];
  const { body } = node;
  const isNew = body.length > 1 || (body.length === 1 && !isDroppable(body[0]!));
  return isNew && !body.some(isDirective) && !holds(node, isSuper) ? ["{}"] : [];
};

/** `return await x` differs from `return x` only within a `try`. */
function isNeedless({ parent }: Place): boolean {
  if (parent!.node.type !== "ReturnStatement") return isFunction(parent!.node);
  let around = parent;
  while (around && !isFunction(around.node) && around.node.type !== "TryStatement") around = around.parent;
  return around?.node.type !== "TryStatement";
}

const swapAwaits: Operator = ({ node, parent }, textOf) => {
  const waits = (each?: Node): each is Node =>
    (each?.type === "ExpressionStatement" || each?.type === "VariableDeclaration") && holds(each, isAwait);
  if (!waits(node)) return [];
  const statements = statementsOf(parent!.node) ?? [];
  const next = statements[statements.indexOf(node) + 1];
  if (!statements.includes(node) || !waits(next) || textOf(node) === textOf(next)) return [];
  // To use a variable before it is declared is an error in any order, and no race.
  if (namesIn(next).some((name) => declaredBy(node).includes(name))) return [];
  const ended = (each: Node): string => textOf(each).replace(/;?$/, ";");
  return [{ text: ended(next) + textOf({ start: node.end, end: next.start }) + ended(node), last: next }];
};

export const OPERATORS = {
  arithmetic: infix("BinaryExpression", ARITHMETIC),
  comparison: infix("BinaryExpression", COMPARISON),
  logical: infix("LogicalExpression", LOGICAL),
  assignment: infix("AssignmentExpression", ASSIGNMENT),
  condition,
  literal,
  block,

  unary({ node }, textOf) {
    if (node.type === "UnaryExpression") return /^[!-]$/.test(node.operator) ? [textOf(node.argument)] : [];
    if (node.type !== "UpdateExpression") return [];
    const other = node.operator === "++" ? "--" : "++";
    return [node.prefix ? other + textOf(node.argument) : textOf(node.argument) + other];
  },

  statement: ({ node }) => (isDroppable(node) ? [";"] : []),

  method({ node }, textOf) {
    const call = methodCall(node);
    if (!call) return [];
    if (DROPPABLE.has(call.name)) return [textOf(call.object)];
    return lookUp(OPPOSITES, call.name).map((name) => renamed(node, call.property, name, textOf));
  },

  "optional-chain"({ node }, textOf) {
    if ((node.type !== "MemberExpression" && node.type !== "CallExpression") || !node.optional) return [];
    const head = node.type === "CallExpression" ? node.callee : node.object;
    const dot = node.type === "MemberExpression" && !node.computed ? "." : "";
    return [textOf(head) + textOf({ start: head.end, end: node.end }).replace("?.", dot)];
  },

  "drop-await": (place, textOf) =>
    place.node.type === "AwaitExpression" && !isNeedless(place) ? [textOf(place.node.argument)] : [],

  "swap-awaits": swapAwaits,

  "drop-finally"({ node, key }, textOf) {
    const call = methodCall(node);
    if (call?.name === "finally") return [textOf(call.object)];
    return key === "finalizer" && statementsOf(node)!.length > 0 ? ["{}"] : [];
  },

  "all-to-race"({ node }, textOf) {
    const call = methodCall(node);
    const isAll = call && textOf(call.object) === "Promise" && (call.name === "all" || call.name === "allSettled");
    return isAll ? [renamed(node, call.property, "race", textOf)] : [];
  },
} satisfies Record<string, Operator>;

export type OperatorName = keyof typeof OPERATORS;

export const OPERATOR_NAMES = Object.keys(OPERATORS) as OperatorName[];
