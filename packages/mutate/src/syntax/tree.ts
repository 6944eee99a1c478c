/** Syntax trees of JavaScript and TypeScript, in ESTree's terms. */
import { type Node, parseSync, type Program, visitorKeys } from "oxc-parser";

export type { Node, Program };

/** A node, and where it hangs. */
export interface Place<N extends Node = Node> {
  node: N;
  parent: Place | undefined;
  /** The parent's field that holds it. */
  key: string;
}

export interface Parsed {
  text: string;
  program: Program;
  /** The first syntax error. */
  error: { message: string; offset: number } | undefined;
}

export const isScript = (file: string): boolean => /\.(?:[cm]?[jt]s|[jt]sx)$/i.test(file);

export function parse(file: string, text: string): Parsed {
  const parseAs = (sourceType?: "commonjs"): Parsed => {
    const { program, errors } = parseSync(file, text, { sourceType, showSemanticErrors: true });
    const [first] = errors;
    return { text, program, error: first && { message: first.message, offset: first.labels[0]?.start ?? 0 } };
  };
  const parsed = parseAs();
  // Only its package says whether a `.js` file is CommonJS, which may `return` at its top level.
  const asCommonJs = parsed.error && /\.js$/i.test(file) ? parseAs("commonjs") : parsed;
  return asCommonJs.error ? parsed : asCommonJs;
}

export function childrenOf(parent: Place): Place[] {
  const fields = parent.node as unknown as Record<string, Node | null | (Node | null)[]>;
  const children: Place[] = [];
  for (const key of visitorKeys[parent.node.type] ?? []) {
    const field = fields[key];
    for (const node of Array.isArray(field) ? field : [field]) if (node) children.push({ node, parent, key });
  }
  return children;
}

export const rootOf = (node: Node): Place => ({ node, parent: undefined, key: "" });

/** Visits a node and all below it, in the order of the source. Returning `false` skips a node's children. */
export function walk(root: Node, visit: (place: Place) => boolean | void): void {
  const pending = [rootOf(root)];
  for (let place = pending.pop(); place; place = pending.pop()) {
    if (visit(place) !== false) for (const child of childrenOf(place).reverse()) pending.push(child);
  }
}

export const isFunction = ({ type }: Node): boolean =>
  type === "FunctionDeclaration" || type === "FunctionExpression" || type === "ArrowFunctionExpression";

/** Whether a node holds a match outside any function that is nested in it. */
export function holds(root: Node, matches: (node: Node) => boolean): boolean {
  let found = false;
  walk(root, ({ node }) => {
    found ||= matches(node);
    return !found && !isFunction(node);
  });
  return found;
}

/** The variables that a node mentions. */
export function namesIn(root: Node): string[] {
  const names: string[] = [];
  walk(root, ({ node, key, parent }) => {
    const isLabel = (key === "property" || key === "key") && !(parent!.node as { computed: boolean }).computed;
    if (node.type === "Identifier" && !isLabel) names.push(node.name);
  });
  return names;
}

/** The names that a statement declares. */
export function declaredBy(node: Node): string[] {
  if (node.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => namesIn(id));
  return (node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") && node.id ? [node.id.name] : [];
}

/** The statements of a node that is a list of them. */
export function statementsOf(node: Node): Node[] | undefined {
  if (node.type === "SwitchCase") return node.consequent;
  const isList = node.type === "Program" || node.type === "BlockStatement" || node.type === "StaticBlock";
  return isList || node.type === "TSModuleBlock" ? node.body : undefined;
}

export const isDirective = (node: Node): boolean => node.type === "ExpressionStatement" && !!node.directive;

/** The line and column of an offset, both from 1. */
export function positionOf(text: string, offset: number): { line: number; column: number } {
  let [line, start] = [1, 0];
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", start))
    [line, start] = [line + 1, at + 1];
  return { line, column: offset - start + 1 };
}
