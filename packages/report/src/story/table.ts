/** The table that a claim may give as `detail.table`, as a probe does of the rows that differ. */
import type { ClaimResult } from "#evidence";
import type { Table } from "../html/page/model.js";
import { clip, oneLine } from "../printable.js";

const CELL_LENGTH = 200;
const MOST_COLUMNS = 12;

const isTexts = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((each) => typeof each === "string");

/** At most `limit` of its rows, printable. A receipt is not trusted to hold a table of the right shape. */
export function tableOf({ detail }: ClaimResult, limit: number): Table | undefined {
  const { columns, rows, observed } = (detail as { table?: Record<string, unknown> } | undefined)?.table ?? {};
  if (!isTexts(columns) || columns.length > MOST_COLUMNS) return undefined;
  if (!Array.isArray(rows) || rows.length === 0 || !rows.every(isTexts)) return undefined;
  const cellsOf = (row: string[]): string[] => columns.map((_, at) => oneLine(clip(row[at] ?? "", CELL_LENGTH)));
  return {
    columns: cellsOf(columns),
    rows: rows.slice(0, limit).map(cellsOf),
    observed: typeof observed === "number" ? observed : undefined,
    leftOut: Math.max(rows.length - limit, 0),
  };
}
