/**
 * Calls back once every promise and `nextTick` has run, as `setImmediate` would. A pass of the event loop costs a system
 * call and more than the rest of a step, so while only promises are under way, many turns share one pass.
 */
import { real } from "../time/real.js";
import { outside } from "./scope.js";

/** Timers, signals and messages are heard at least this often. */
const TURNS_PER_PASS = 256;

/** What Node itself runs between two immediates: ticks, microtasks, and the check for unhandled rejections. */
const drain = Reflect.get(process, "_tickCallback") as (() => void) | undefined;

let due: (() => void) | undefined;
let isPassing = false;

function pass(): void {
  try {
    for (let turns = 0; due && turns < TURNS_PER_PASS; turns++) {
      const turn = due;
      due = undefined;
      turn();
      drain!();
    }
  } finally {
    isPassing = false;
    if (due) requestPass();
  }
}

function requestPass(): void {
  isPassing = true;
  afterEventLoop(pass);
}

/** Calls back after a pass of the event loop, in which real I/O and users' immediates get their turn. */
export function afterEventLoop(turn: () => void): void {
  outside(() => real.setImmediate(turn));
}

/** Calls back once promises have come to rest, perhaps with no pass of the event loop. */
export function afterPromises(turn: () => void): void {
  if (due || !drain) return afterEventLoop(turn);
  due = turn;
  if (!isPassing) requestPass();
}
