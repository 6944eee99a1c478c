/** The wall-time limit of the one run that is under way. Setting a timer for each would cost a tenth of a short run. */
import { real } from "../node/real.js";
import { outside } from "../sources/scope.js";

let limit: { at: number; expire(): void } | undefined;
let timer: NodeJS.Timeout | undefined;
let checkAt = Infinity;

function check(): void {
  checkAt = Infinity;
  if (!limit) return;
  const { at, expire } = limit;
  if (real.now() < at) return checkBy(at);
  limit = undefined;
  expire();
}

function checkBy(at: number): void {
  if (checkAt <= at) return;
  checkAt = at;
  real.clearTimeout(timer);
  timer = outside(() => real.setTimeout(check, Math.max(at - real.now(), 1)).unref());
}

/** Replaces the present limit. */
export function setDeadline(milliseconds: number, expire: () => void): void {
  limit = { at: real.now() + milliseconds, expire };
  checkBy(limit.at);
}

/** Moves the present limit back. Returns the milliseconds that are then left, if there is one. */
export function postponeDeadline(milliseconds: number): number | undefined {
  return limit && (limit.at += milliseconds) - real.now();
}

export function clearDeadline(): void {
  limit = undefined;
}
