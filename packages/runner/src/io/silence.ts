/** How real silence is measured, and how much of it lets a timer fire. */
import { real } from "../time/real.js";

/** The scheduler looks every few milliseconds while it waits. A longer gap is a stall of this process or this machine. */
const LONGEST_GAP_MS = 20;

export const SILENCE_MS = {
  /** Before any timer fires past I/O that may still be under way. */
  least: 250,
  /** At most, before the timer of a task that is not waiting. */
  most: 1000,
};

let listened = 0;
let lastLook = 0;

/**
 * Milliseconds spent listening. A stall counts for little: after one of a second, a reply may lie unread in its socket,
 * and its peer was never silent.
 */
export function listeningTime(): number {
  const now = real.now();
  listened += Math.min(now - lastLook, LONGEST_GAP_MS);
  lastLook = now;
  return listened;
}

/** A move of the clock that waits for silence. */
export interface Jump {
  /** The task whose timer it would fire. */
  task: object;
  /** How far the clock would move. */
  length: number;
  /** The silence that the timer asks for if it is a timeout: as long as it was set for, up to `longest`. */
  asTimeout: number;
  /** The longest silence that the run can afford. */
  longest: number;
}
