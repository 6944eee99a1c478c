/** The built-ins as they were at load. Our own clock is never the virtual one. */
export const real = {
  setTimeout,
  clearTimeout,
  setImmediate,
  now: performance.now.bind(performance),
} as const;
