/** Where a probe must stand to see a change run: at the smallest piece of code that holds all of the change. */
import {
  childrenOf,
  declaredBy,
  isDirective,
  isFunction,
  type Node,
  type Parsed,
  type Place,
  rootOf,
  statementsOf,
  walk,
} from "./tree.js";

export interface Site {
  /** A `point` lies between statements, and has no length. */
  form: "expression" | "statement" | "point";
  start: number;
  end: number;
  /** What runs in its place while the site is active. It has no line break, so that lines keep their numbers. */
  alternative?: string | undefined;
}

/** The span that differs, in the old text, and how much longer the new text is. */
interface Difference {
  from: number;
  to: number;
  growth: number;
}

/** Fields whose code may not run though the code around it does. */
const BRANCHES: Record<string, Site["form"]> = {
  "ConditionalExpression.consequent": "expression",
  "ConditionalExpression.alternate": "expression",
  "LogicalExpression.right": "expression",
  "AssignmentPattern.right": "expression",
  "PropertyDefinition.value": "expression",
  "ArrowFunctionExpression.body": "expression",
  "IfStatement.consequent": "statement",
  "IfStatement.alternate": "statement",
  "ForStatement.update": "expression",
  "ForStatement.body": "statement",
  "ForInStatement.body": "statement",
  "ForOfStatement.body": "statement",
  "WhileStatement.body": "statement",
};

export const pointAt = (start: number): Site => ({ form: "point", start, end: start });

/**
 * The site of a change, in the text before it and in the text after it. It goes by both trees, since a small change
 * of text, such as adding `} else {`, can move code that lies far from it.
 */
export function siteOf(before: Parsed, after: Parsed): { before: Site; after: Site } {
  const difference = differenceOf(before.text, after.text);
  const path: [Place, Place][] = [];
  let step: [Place, Place] | undefined = [rootOf(before.program), rootOf(after.program)];
  for (; step; step = descend(step, difference)) path.push(step);

  let isHoisted = false;
  for (const [old, changed] of path.reverse()) {
    const entries = [entryOf(old.node), entryOf(changed.node)];
    if (entries[0] && entries[1] && (isHoisted || isInHeader(old.node, changed.node, difference)))
      return { before: entries[0], after: entries[1] };
    isHoisted ||= hoistedFrom(old.node) !== hoistedFrom(changed.node);
    if (isHoisted) continue;
    const site = pointWithin(old.node, changed.node, difference) ?? branchAt(old, changed.node);
    if (site) return { before: site, after: site.form === "point" ? site : { ...site, end: changed.node.end } };
  }
  return { before: pointAt(topOf(before)), after: pointAt(topOf(after)) };
}

/** The first offset in a file at which a statement may be added. */
export function topOf({ program: { body, hashbang }, text }: Parsed): number {
  return body.findLast(isDirective)?.end ?? (hashbang ? Math.min(hashbang.end + 1, text.length) : 0);
}

/** The names that a piece of code declares for its whole function, whether or not it runs. */
function hoistedFrom(root: Node): string {
  const names: string[] = [];
  walk(root, ({ node }) => {
    if (node.type === "FunctionDeclaration" || (node.type === "VariableDeclaration" && node.kind === "var"))
      names.push(...declaredBy(node));
    return !isFunction(node);
  });
  return names.join();
}

function differenceOf(old: string, changed: string): Difference {
  const most = Math.min(old.length, changed.length);
  let [from, shared] = [0, 0];
  while (from < most && old[from] === changed[from]) from++;
  while (from + shared < most && old.at(-1 - shared) === changed.at(-1 - shared)) shared++;
  return { from, to: old.length - shared, growth: changed.length - old.length };
}

function descend([old, changed]: [Place, Place], { from, to, growth }: Difference): [Place, Place] | undefined {
  if (old.node.type !== changed.node.type) return undefined;
  const others = childrenOf(changed);
  for (const child of childrenOf(old).filter(({ node }) => node.start <= from && to <= node.end)) {
    const { start, end } = child.node;
    const twin = others.find(({ key, node }) => key === child.key && node.start === start && node.end === end + growth);
    if (twin) return [child, twin];
  }
  return undefined;
}

function pointWithin(old: Node, changed: Node, difference: Difference): Site | undefined {
  if (old.type !== changed.type) return undefined;
  const [statements, others] = [statementsOf(old), statementsOf(changed)];
  if (!statements || !others) return undefined;

  const { from, to, growth } = difference;
  const runsEarly = (limit: number) => (node: Node) =>
    node.end > from && node.start < limit && ("source" in node || node.type === "FunctionDeclaration");
  // Imports and functions are there before the first line, and a name that is declared hides another from the first line on.
  const isEarly =
    statements.some(runsEarly(to)) ||
    others.some(runsEarly(to + growth)) ||
    statements.flatMap(declaredBy).join() !== others.flatMap(declaredBy).join();
  const last = statements.findLast(
    (node, at) => node.end <= from && others[at]?.end === node.end && (!isEarly || isDirective(node)),
  );
  if (last) return pointAt(last.end);
  if (old.type === "BlockStatement") return from > old.start ? pointAt(old.start + 1) : undefined;
  const [first] = statements;
  return old.type === "SwitchCase" && !isEarly && first && first.start <= from ? pointAt(first.start) : undefined;
}

type FunctionNode = Extract<Node, { params: unknown; generator: boolean }>;

/** A change to a function's parameters or keywords runs when the function is called. One to its name does not wait. */
function isInHeader(old: Node, changed: Node, { to }: Difference): boolean {
  const [{ body, id }, other] = [old, changed] as [FunctionNode, FunctionNode];
  return to <= body!.start && id?.name === other.id?.name;
}

/** Where a call of a function starts. */
function entryOf(node: Node): Site | undefined {
  const body = isFunction(node) ? (node as FunctionNode).body : null;
  if (body?.type !== "BlockStatement") return body ? spanOf(body, "expression") : undefined;
  return pointAt(body.body.findLast(isDirective)?.end ?? body.start + 1);
}

const spanOf = ({ start, end }: Node, form: Site["form"]): Site => ({ form, start, end });

function branchAt({ node, parent, key }: Place, changed: Node): Site | undefined {
  const form = BRANCHES[`${parent?.node.type}.${key}`];
  // In parentheses, a block would be an object, and a function would lose the name that it takes from its place.
  const isUnfit = (each: Node): boolean =>
    each.type === "BlockStatement" || each.type === "ClassExpression" || isFunction(each);
  return form && (form === "statement" || !(isUnfit(node) || isUnfit(changed))) ? spanOf(node, form) : undefined;
}
