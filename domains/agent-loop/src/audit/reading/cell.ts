/**
 * Finds the tool calls in an exec cell without running it. It follows constants, local functions and loops over
 * literal arrays, and visits every branch. Whatever else a value rests on makes it unknown.
 */
import { type Node, parseSync, visitorKeys } from "oxc-parser";

/** Stands for a value that cannot be known, and for such a part of a string. */
export const HOLE = "${__unknown__}";

export interface ToolUse {
  /** `HOLE` if it is computed. */
  tool: string;
  args: unknown;
  /** In a loop that has no fixed end. */
  repeats: boolean;
}

export interface Cell {
  uses: ToolUse[];
  /** False if the cell does not parse, or hands `tools` to code that cannot be followed. */
  whole: boolean;
  /** It starts calls together, as with `Promise.all`. */
  parallel: boolean;
  /** It sleeps on a timer: for how long, at the least. `Infinity` in a loop. */
  sleepMs: number;
}

const TOOLS = Symbol("tools");
const MOST_TOKENS = 3000;
const MOST_STEPS = 200_000;
const ITERATORS = new Set(["map", "forEach", "flatMap"]);

type Scope = Record<string, unknown>;
type FunctionNode = Extract<Node, { params: unknown; async: boolean }>;

class Tool {
  constructor(readonly name: string) {}
}

class Closure {
  called = false;
  running = false;

  constructor(
    readonly node: FunctionNode,
    readonly scope: Scope,
  ) {}
}

export function readCell(source: string): Cell {
  if (mayNestTooDeep(source)) return { uses: [], whole: false, parallel: false, sleepMs: 0 };
  const { program, errors } = parseSync("cell.mjs", source, { preserveParens: false });
  return new Reader().read(program, errors.length === 0);
}

/** The parser is native code, and ends the whole process at some thousands of levels. Each level takes a token. */
function mayNestTooDeep(source: string): boolean {
  if (source.length <= MOST_TOKENS) return false;
  let [tokens, quote] = [0, ""];
  for (const [token] of source.matchAll(/\\[^]|\w+|[^\s,;)\]}]/g)) {
    if (quote !== "") quote = token === quote ? "" : quote;
    else if (++tokens > MOST_TOKENS) return true;
    else if (/^["'`]$/.test(token)) quote = token;
  }
  return false;
}

const inner = (scope: Scope): Scope => Object.create(scope) as Scope;
const isData = (value: unknown): value is Scope =>
  typeof value === "object" && value !== null && !(value instanceof Tool) && !(value instanceof Closure);
const asText = (value: unknown): string =>
  typeof value === "string" || typeof value === "number" ? String(value) : HOLE;

function member(owner: unknown, key: string): unknown {
  if (owner === TOOLS) return new Tool(key.includes(HOLE) ? HOLE : key);
  return isData(owner) && Object.hasOwn(owner, key) ? owner[key] : HOLE;
}

class Reader {
  readonly #cell: Cell = { uses: [], whole: true, parallel: false, sleepMs: 0 };
  readonly #closures: Closure[] = [];
  #steps = 0;
  #loops = 0;

  read(program: Node, parses: boolean): Cell {
    try {
      this.#value(program, Object.assign(Object.create(null) as Scope, { tools: TOOLS }));
      for (const closure of this.#closures) if (!closure.called) this.#enter(closure, []);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#cell.whole = false;
    }
    return { ...this.#cell, whole: this.#cell.whole && parses };
  }

  #value(node: Node | null | undefined, scope: Scope): unknown {
    if (!node) return HOLE;
    if (++this.#steps > MOST_STEPS) throw new RangeError("the cell is too long to follow");
    switch (node.type) {
      case "Literal":
        return node.value;
      case "Identifier":
        return node.name in scope ? scope[node.name] : node.name === "undefined" ? undefined : HOLE;
      case "TemplateLiteral":
        return this.#template(node, "cooked", scope);
      case "TaggedTemplateExpression":
        return this.#template(node.quasi, "raw", scope);
      case "BinaryExpression": {
        const [left, right] = [this.#value(node.left, scope), this.#value(node.right, scope)];
        if (typeof left === "number" && typeof right === "number") return node.operator === "*" ? left * right : HOLE;
        return node.operator === "+" ? asText(left) + asText(right) : HOLE;
      }
      case "ArrayExpression":
        return node.elements.map((element) => this.#value(element, scope));
      case "ObjectExpression":
        return this.#object(node, scope);
      case "MemberExpression":
        if (node.object.type === "Identifier" && node.object.name === "globalThis")
          return scope[this.#key(node, scope)];
        return member(this.#value(node.object, scope), this.#key(node, scope));
      case "ChainExpression":
        return this.#value(node.expression, scope);
      case "AwaitExpression":
        return this.#value(node.argument, scope);
      case "VariableDeclarator":
        return this.#bind(node.id, this.#value(node.init, scope), scope);
      case "AssignmentExpression":
        return this.#assign(node.left, this.#value(node.right, scope), scope);
      case "FunctionDeclaration":
      case "FunctionExpression":
      case "ArrowFunctionExpression": {
        const closure = new Closure(node, scope);
        this.#closures.push(closure);
        if (node.id) scope[node.id.name] = closure;
        return closure;
      }
      case "ForOfStatement":
        for (const item of itemsOf(this.#value(node.right, scope))) {
          const body = inner(scope);
          this.#bind(node.left.type === "VariableDeclaration" ? node.left.declarations[0]!.id : node.left, item, body);
          this.#value(node.body, body);
        }
        return HOLE;
      case "CallExpression":
        return this.#call(node, scope);
      default:
        return this.#children(node, scope);
    }
  }

  #children(node: Node, outer: Scope): string {
    const loop = Number(/^(While|DoWhile|For)Statement$/.test(node.type));
    const scope = node.type === "BlockStatement" ? inner(outer) : outer;
    this.#loops += loop;
    for (const key of visitorKeys[node.type] ?? []) {
      const isOnlyTested = key === "test" || key === "left" || node.type === "UnaryExpression";
      const children = [Reflect.get(node, key) as Node | Node[] | null].flat();
      const isHoisted = (child: Node | null): boolean => child?.type === "FunctionDeclaration";
      for (const child of [...children.filter(isHoisted), ...children.filter((each) => !isHoisted(each))]) {
        const value = this.#value(child, scope);
        // A tool that leaves through an expression may be called where we cannot see.
        if (!isOnlyTested && value instanceof Tool) this.#use(value.name, HOLE);
      }
    }
    this.#loops -= loop;
    return HOLE;
  }

  #call({ callee, arguments: given }: Extract<Node, { type: "CallExpression" }>, scope: Scope): unknown {
    const method = callee.type === "MemberExpression" ? callee : undefined;
    const owner = method && this.#value(method.object, scope);
    const name = method ? this.#key(method, scope) : callee.type === "Identifier" ? callee.name : HOLE;
    const target = method ? member(owner, name) : this.#value(callee, scope);
    const args = given.map((argument) => this.#value(argument, scope));

    if (target instanceof Closure) return this.#enter(target, args);
    if (target instanceof Tool) return this.#use(target.name, args[0]);
    if (owner instanceof Tool) return this.#use(owner.name, HOLE);
    if (ITERATORS.has(name) && args[0] instanceof Closure) {
      return itemsOf(owner).map((item) => this.#enter(args[0] as Closure, [item]));
    }
    if (Array.isArray(owner) && name === "join") return owner.map(asText).join(args.length > 0 ? asText(args[0]) : ",");
    if (Array.isArray(owner) && (name === "push" || name === "unshift")) owner.push(...args);
    if (typeof owner === "string" && name === "trim") return owner.trim();
    if (name === "stringify" && typeof args[0] === "string") return JSON.stringify(args[0]);
    if (name === "setTimeout") this.#cell.sleepMs += this.#loops > 0 ? Infinity : Number(asText(args[1])) || 0;
    if (!method && /_(agents?|task|message)$/.test(name)) this.#use(name, args[0]);
    for (const tool of args) if (tool instanceof Tool) this.#use(tool.name, HOLE);
    this.#cell.parallel ||= /^(all|allSettled|race|any)$/.test(name);
    this.#cell.whole &&= name !== "eval" && (name === "keys" || !args.includes(TOOLS));
    return HOLE;
  }

  #use(tool: string, args: unknown): string {
    this.#cell.uses.push({ tool, args, repeats: this.#loops > 0 });
    return HOLE;
  }

  #enter(closure: Closure, args: unknown[]): unknown {
    if (closure.running) return HOLE;
    closure.called = closure.running = true;
    const scope = inner(closure.scope);
    closure.node.params.forEach((param, at) => this.#bind(param, at < args.length ? args[at] : HOLE, scope));
    const result = this.#value(closure.node.body, scope);
    closure.running = false;
    return result;
  }

  #bind(pattern: Node | null, value: unknown, scope: Scope): undefined {
    if (pattern?.type === "Identifier") scope[pattern.name] = value;
    if (pattern?.type === "AssignmentPattern") this.#bind(pattern.left, value, scope);
    if (pattern?.type === "ArrayPattern") {
      pattern.elements.forEach((element, at) => this.#bind(element, member(value, String(at)), scope));
    }
    for (const part of pattern?.type === "ObjectPattern" ? pattern.properties : []) {
      if (part.type === "Property") this.#bind(part.value, member(value, this.#key(part, scope)), scope);
    }
  }

  /** Branches are not told apart, so a name that is assigned again may hold either value. */
  #assign(target: Node, value: unknown, scope: Scope): unknown {
    let owner = target.type === "MemberExpression" ? this.#value(target.object, scope) : scope;
    const key = target.type === "MemberExpression" ? this.#key(target, scope) : String(Reflect.get(target, "name"));
    if (owner === scope && key in scope)
      while (!Object.hasOwn(owner as Scope, key)) owner = Object.getPrototypeOf(owner);
    if (isData(owner)) owner[key] = value === TOOLS ? TOOLS : HOLE;
    return value;
  }

  #key(node: Extract<Node, { type: "MemberExpression" | "Property" }>, scope: Scope): string {
    const key = node.type === "Property" ? node.key : node.property;
    return !node.computed && key.type === "Identifier" ? key.name : asText(this.#value(key, scope));
  }

  #object({ properties }: Extract<Node, { type: "ObjectExpression" }>, scope: Scope): Scope {
    const object = Object.create(null) as Scope;
    for (const part of properties) {
      if (part.type === "Property") object[this.#key(part, scope)] = this.#value(part.value, scope);
      else {
        const spread = this.#value(part.argument, scope);
        Object.assign(object, isData(spread) ? spread : { [HOLE]: HOLE });
      }
    }
    return object;
  }

  #template(node: Node, form: "cooked" | "raw", scope: Scope): string {
    const { quasis, expressions } = node as Extract<Node, { type: "TemplateLiteral" }>;
    const parts = expressions.map((expression) => asText(this.#value(expression, scope)));
    return quasis.map(({ value }, at) => `${value[form] ?? HOLE}${parts[at] ?? ""}`).join("");
  }
}

const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) && value.length > 0 ? [...value] : [HOLE]);
