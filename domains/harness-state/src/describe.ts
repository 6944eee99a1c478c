/** States and rosters, for people. */
import { printable } from "./printable.js";
import type { ObservedState } from "./record/read.js";
import type { Row } from "./roster.js";

export function describeState(observed: ObservedState | null): string {
  if (!observed) return "never observed";
  const { state, blockedOn, ask, since, reason, exit } = observed;
  if (state === "unknown") return `unknown (${reason})`;
  const waits = { none: "", human: `, waiting for a person (${ask})`, unknown: ", perhaps waiting" }[blockedOn];
  const details = [exit, blockedOn === "human" ? null : reason].filter(Boolean).join(", ");
  return printable(`${state}${waits}${details && ` (${details})`}, for ${lapse(Date.now() - since!)}`);
}

export function describeRoster(rows: Row[]): string[] {
  const names = padded(rows.map(({ identity }) => identity));
  const harnesses = padded(rows.map(({ observedState }) => observedState?.harness ?? "-"));
  return rows.map((row, index) => `${names[index]}  ${harnesses[index]}  ${describeState(row.observedState)}`);
}

function padded(column: string[]): string[] {
  const cells = column.map(printable);
  const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
  return cells.map((cell) => cell.padEnd(width));
}

function lapse(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
