/** The rows of a ledger's tables. A row that is missed would never be checked, so this reads more than GitHub shows. */
import { BadInput } from "#evidence";
import { type Line, piecesOf, plainText } from "./markdown.js";

export interface Citation {
  path: string;
  /** A claim's name or a test's title; empty if the citation gives none. */
  name: string;
}

export interface Row {
  line: number;
  invariant: string;
  guarantee: string;
  citations: Citation[];
}

const DELIMITER = /^[\s|:]*-[\s|:-]*$/;
/** Where a proof starts in text that has no code marks. */
const START = /(?<=^|[\s,;(])(?=[^\s,;(]+\.\w+ ?::)/;
/** A proof that lacks its `::`, such as `a.test.ts > adds`. Passed over, it would leave the row to its other proofs. */
const PROOF_FILE = /^.*\.(?:test|spec|scenario)\.\w+$|^\S+?\.(?:test|spec|scenario)\.\w+(?=[\s:#>])/;

/** A pipe inside a code span ends no cell here, though it should have been escaped. */
function cellsOf(text: string): string[] {
  const cells = [""];
  for (const [part] of text.matchAll(/\\.|(`+)(?!`).*?(?<!`)\1(?!`)|[^]/g)) {
    if (part === "|") cells.push("");
    else cells[cells.length - 1] += part.replaceAll("\\|", "|");
  }
  return cells.slice(text.startsWith("|") ? 1 : 0).map((cell) => cell.trim());
}

function citationOf(text: string): Citation {
  const [path = "", ...name] = text.split("::");
  return { path: path.trim().replaceAll("\\", "/"), name: name.join("::").trim() };
}

function citationsIn(cell: string): Citation[] {
  return piecesOf(cell).flatMap(({ kind, text }) => {
    if (kind === "code") {
      const cited = text.includes("::") ? text : PROOF_FILE.exec(text)?.[0];
      return cited === undefined ? [] : citationOf(cited);
    }
    if (kind === "link") return [];
    const parts = text.split("\n").flatMap((line) => line.split(START));
    return parts
      .filter((part) => part.includes("::"))
      .map((part) => citationOf(part.replace(/[\s,;]+(?:and\s+)?$/, "")));
  });
}

const columnOf = (titles: string[], word: string): number =>
  [new RegExp(`^${word}s?$`), new RegExp(`\\b${word}s?\\b`)]
    .map((pattern) => titles.findIndex((title) => pattern.test(title)))
    .find((at) => at >= 0) ?? -1;

interface Columns {
  invariant: number;
  guarantee: number;
  proof: number;
  last: number;
}

/** The columns that a line names, if it heads a ledger's table. */
function columnsOf(path: string, { number, text }: Line): Columns | undefined {
  const titles = cellsOf(text).map((cell) => plainText(cell).toLowerCase().replaceAll("_", ""));
  const [invariant, guarantee, proof] = ["invariant", "guarantee", "proof"].map((word) => columnOf(titles, word)) as [
    number,
    number,
    number,
  ];
  if (invariant >= 0 && guarantee >= 0 && proof < 0)
    throw new BadInput(`${path}:${number}: this table has no Proof column`);
  const last = titles.findLastIndex(Boolean);
  return proof >= 0 && Math.max(invariant, guarantee) >= 0 ? { invariant, guarantee, proof, last } : undefined;
}

export function rowsOf(path: string, lines: readonly Line[]): Row[] {
  const filled = lines.filter(({ text }) => text !== "");
  const rows: Row[] = [];
  /** They hold until the next table, so that a heading or a wrapped cell hides no row below it. */
  let columns: Columns | undefined;
  /** The number of the last line that belonged to a table. */
  let tableEnd = -1;
  let tables = 0;

  filled.forEach((line, at) => {
    const { number, text } = line;
    if (!text.includes("|")) return;
    const next = filled[at + 1]?.text ?? "";
    const follows = tableEnd === number - 1;
    if (DELIMITER.test(text)) return void (tableEnd = number);
    if (next.includes("|") && DELIMITER.test(next) && !text.includes("::")) {
      const named = columnsOf(path, line);
      if (named) tables++;
      // A rule drawn inside a table makes no header of the row above it.
      if (named || !follows) return void (columns = named);
    }
    const cells = cellsOf(text);
    if (!follows && !(cells.length > 1 && (text.startsWith("|") || text.includes("::")))) return;
    tableEnd = number;
    if (!columns || cells.every((cell) => cell === "")) return;
    const [invariant, guarantee] = [columns.invariant, columns.guarantee].map((column) =>
      plainText(cells[column] ?? ""),
    ) as [string, string];
    const citations = [cells[columns.proof] ?? "", ...cells.slice(columns.last + 1)].flatMap(citationsIn);
    rows.push({ line: number, invariant: invariant || guarantee, guarantee, citations });
  });

  if (tables === 0) throw new BadInput(`${path}: it has no table with the columns Invariant, Guarantee and Proof`);
  if (rows.length === 0) throw new BadInput(`${path}: its table has no rows`);
  return rows;
}
