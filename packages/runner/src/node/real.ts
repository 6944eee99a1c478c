/** The built-ins as they were at load. Our own clock is never the virtual one. */
export const real = {
  setTimeout,
  setInterval,
  clearTimeout,
  setImmediate,
  now: performance.now.bind(performance),
  date: Date.now,
  hrtime: process.hrtime.bigint,
} as const;

/** The kernel looks every few milliseconds while it waits. A longer gap is a stall of this process or this machine. */
const LONGEST_GAP_MS = 20;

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
