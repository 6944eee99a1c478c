/** Adds probes to source. No line moves, so stacks and receipts name the same lines as without them. */
import MagicString from "magic-string";
import { PROBES } from "#project";
import { type Site, topOf } from "./site.js";
import { holds, type Node, type Parsed, walk } from "./tree.js";

interface Wrap extends Pick<Site, "start" | "end"> {
  open: string;
  close: string;
  /** Of two wraps around the same text, the one with the lower depth goes outside. */
  depth: number;
}

const LOOP = /^(?:For|ForIn|ForOf|While|DoWhile)Statement$/;

/** The text with a probe at each site, a count of laps in each loop, and marks at the module's two ends. */
export function instrument(parsed: Parsed, sites: [id: number, site: Site][]): string {
  const { text, program } = parsed;
  const source = new MagicString(text);
  const wraps: Wrap[] = [];
  const statementStarts = new Set<number>();
  walk(program, ({ node }) => {
    if (node.type === "ExpressionStatement") statementStarts.add(node.start);
    if (!LOOP.test(node.type)) return;
    const { start, end } = (node as { body: Node }).body;
    wraps.push({ start, end, open: `{${PROBES}lap();`, close: "}", depth: 0 });
  });

  const isMarked = !holds(program, mayNotEnd);
  if (isMarked) source.appendLeft(topOf(parsed), `;${PROBES}begin();`);
  for (const [id, site] of sites) {
    const probe = `${PROBES}at(${id})`;
    if (site.form === "point") source.appendLeft(site.start, `;${probe};`);
    else wraps.push(wrapOf(site, probe));
  }

  for (const { start, end, open, close, depth } of wraps.sort(outerFirst)) {
    // Where lines have no semicolons, a statement that began with `(` would be a call of the line above.
    const guard = depth === 2 && statementStarts.delete(start) ? "0," : "";
    source.appendRight(start, guard + open).prependLeft(end, close);
  }
  return source.toString() + (isMarked ? `\n;${PROBES}end();` : "");
}

const outerFirst = (a: Wrap, b: Wrap): number => a.start - b.start || b.end - a.end || a.depth - b.depth;

/** A module that waits or returns at its top level may rightly never come to its last line. */
const mayNotEnd = (node: Node): boolean =>
  node.type === "AwaitExpression" || node.type === "ReturnStatement" || (node.type === "ForOfStatement" && node.await);

function wrapOf({ form, start, end, alternative }: Site, probe: string): Wrap {
  const isSwitch = alternative !== undefined;
  if (form === "expression")
    return { start, end, open: isSwitch ? `(${probe}?(${alternative}):` : `(${probe},`, close: ")", depth: 2 };
  const open = isSwitch ? `{if(${probe}){${alternative}}else{` : `{${probe};{`;
  return { start, end, open, close: "}}", depth: 1 };
}
