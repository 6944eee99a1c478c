/**
 * The kernel's turns. A pass of the event loop costs a system call and more than the rest of a step, so while only
 * promises are under way, many turns share one pass.
 */
import { activity, outside } from "./context.js";
import { listeningTime, real } from "./real.js";

/** Timers, signals and messages are heard at least this often. */
const TURNS_PER_PASS = 256;

/** What Node itself runs between two immediates: ticks, microtasks, and the check for unhandled rejections. */
export const drain = Reflect.get(process, "_tickCallback") as () => void;

const due: (() => void)[] = [];
let needsIo = false;
let isRequested = false;
let turning = false;

/** Whether the running code was set off by a step, and not by real I/O or a real timer. */
export const isTurning = (): boolean => turning;

function pass(): void {
  needsIo = false;
  turning = true;
  try {
    for (let turns = 0; due.length > 0 && !needsIo && turns < TURNS_PER_PASS; turns++) {
      due.shift()!();
      drain();
    }
  } finally {
    turning = isRequested = false;
    if (due.length > 0) requestPass();
  }
}

function requestPass(): void {
  isRequested = true;
  outside(() => real.setImmediate(pass));
}

const RESOLVED = Promise.resolve();
/** A microtask that makes nothing may still resolve a promise, which shows only in the one after it. */
const QUIET_MICROTASKS = 2;

/** Once nothing else runs between its microtasks, the rest of them would change nothing. */
function afterMicrotasks(count: number, callback: () => void): void {
  let seen = 0;
  let quiet = 0;
  const tick = (): void => {
    quiet = activity() === seen + 1 ? quiet + 1 : 0;
    if (--count <= 0 || quiet === QUIET_MICROTASKS) return callback();
    void RESOLVED.then(tick);
    seen = activity();
  };
  void outside(() => RESOLVED.then(tick));
}

/** The kernel's `Platform`. */
export const platform = {
  now: real.now,
  listened: listeningTime,
  afterMicrotasks,

  nextTurn(turn: () => void, afterIo: boolean): void {
    due.push(turn);
    needsIo ||= afterIo;
    if (!isRequested) requestPass();
  },

  setTimer(callback: () => void, milliseconds: number): () => void {
    const timer = outside(() => real.setTimeout(callback, milliseconds));
    return () => real.clearTimeout(timer);
  },
};
