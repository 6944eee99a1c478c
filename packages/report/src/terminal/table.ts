import type { ClaimResult } from "#evidence";
import { counted } from "../html/page/numbers.js";
import { clip } from "../printable.js";
import { tableOf } from "../story/table.js";
import type { Paint } from "./style.js";

const ROWS = 20;
const CELL_WIDTH = 48;

/** A claim's table, if it has one, in aligned columns. */
export function tableLines(claim: ClaimResult, paint: Paint): string[] {
  const table = tableOf(claim, ROWS);
  if (!table) return [];
  const { columns, rows, observed, leftOut } = table;
  const cells = [columns, ...rows].map((row) => row.map((cell) => clip(cell, CELL_WIDTH) || "–"));
  const widths = columns.map((_, at) =>
    at < columns.length - 1 ? Math.max(...cells.map((row) => row[at]!.length)) : 0,
  );
  const lines = cells.map((row, line) =>
    row.map((cell, at) => {
      const text = cell.padEnd(widths[at]!);
      return line === 0 ? paint("faint", text) : at === observed ? paint("FAIL", text) : text;
    }),
  );
  const rest = leftOut > 0 ? [`⋮ ${counted(leftOut, "row")} left out`] : [];
  return [...lines.map((row) => row.join("  ")), ...rest].map((line) => `  ${line}`);
}
