/** Derives mutants from a syntax tree. */
import { OPERATORS, type OperatorName, type Proposal } from "./operators.js";
import { pointAt, type Site } from "./site.js";
import { isDirective, type Parsed, type Place, walk } from "./tree.js";

/** A change of text, with the site at which an instrumented copy can make the same change as it runs. */
export interface Derived {
  operator: OperatorName;
  start: number;
  end: number;
  replace: string;
  site: Site;
}

/** TypeScript's nodes that have code below them. The others are types, which never run. */
const TYPED_CODE = /^TS(?:\w+Expression|TypeAssertion|Module(?:Declaration|Block)|ParameterProperty|ExportAssignment)$/;

function isCode({ node, parent, key }: Place): boolean {
  if (node.type.startsWith("TS") && !TYPED_CODE.test(node.type)) return false;
  if (/^(?:Import|ExportAll|ExportSpecifier)/.test(node.type) || key === "source" || isDirective(node)) return false;
  return !(key === "key" && !(parent!.node as { computed: boolean }).computed) && !("declare" in node && node.declare);
}

export function derive({ text, program }: Parsed, operators: readonly OperatorName[]): Derived[] {
  const textOf = ({ start, end }: { start: number; end: number }): string => text.slice(start, end);
  const found = new Map<string, Derived>();
  walk(program, (place) => {
    if (!isCode(place)) return false;
    for (const operator of operators) {
      for (const proposed of OPERATORS[operator](place, textOf)) {
        const proposal = typeof proposed === "string" ? { text: proposed } : proposed;
        const [{ start }, { end }] = [place.node, proposal.last ?? place.node];
        const key = `${start} ${end} ${proposal.text}`;
        if (found.has(key) || proposal.text === textOf({ start, end })) continue;
        const replace = fitted(text, place, proposal.text);
        found.set(key, { operator, start, end, replace, site: siteFor(text, place, proposal) });
      }
    }
    return true;
  });
  return [...found.values()];
}

/** Keeps new text from running into what stands before it: the `return` of `return!x`, or a line with no semicolon. */
function fitted(text: string, place: Place, replace: string): string {
  const { start } = place.node;
  let statement: Place | undefined = place;
  while (statement?.node.start === start && statement.node.type !== "ExpressionStatement") statement = statement.parent;
  const leads = statement !== place && statement?.node.start === start;
  if (leads && /^(?:[([`+\-/{]|(?:function|class)\b)/.test(replace) && replace[0] !== text[start])
    return `0, ${replace}`;
  return /^(?:[\w$]{2}|\+\+|--|\/\/)$/.test(`${text[start - 1]}${replace[0]}`) ? ` ${replace}` : replace;
}

/** Whether parentheses around a node would change what its parent does: `(a?.b).c` can throw, `(0, a.b)()` has no `this`. */
function isBound({ node, parent, key }: Place): boolean {
  const around = parent!.node;
  if (around.type === "ChainExpression" || (around.type === "UnaryExpression" && around.operator === "delete"))
    return true;
  const isWrapper = around.type === "ParenthesizedExpression" || around.type.startsWith("TS");
  if (isWrapper && key === "expression") return isBound(parent!);
  if (key === "callee" || key === "tag") return node.type !== "CallExpression" || isBound(parent!);
  return key === "object" && isBound(parent!);
}

function siteFor(text: string, place: Place, proposal: Proposal): Site {
  const { start, end, type } = place.node;
  // Swaps overlap one another, and declarations cannot be moved into a branch.
  if (proposal.last) return pointAt(start);
  if (type.endsWith("Statement")) return { form: "statement", start, end, alternative: proposal.text };
  let host = place;
  while (isBound(host)) host = host.parent!;
  const changed =
    text.slice(host.node.start, start) + fitted(text, place, proposal.text) + text.slice(end, host.node.end);
  const needsLines = changed.includes("\n") && /\/\/|[`{]|\\\n/.test(changed);
  const alternative = needsLines ? undefined : changed.replaceAll("\n", " ");
  return { form: "expression", start: host.node.start, end: host.node.end, alternative };
}
