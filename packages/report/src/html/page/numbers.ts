/** Numbers as every report writes them. It sits with the page's code because the browser needs it too. */

const MINUTE = 60_000;
/** Making it loads ICU's data, which takes as long as a short search. */
let grouped: Intl.NumberFormat | undefined;

export const figure = (value: number): string =>
  value % 1 === 0 && Math.abs(value) < 1000
    ? String(value)
    : (grouped ??= new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 })).format(value);

/** `1 run`, `1,000 runs`. */
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${figure(count)} ${count === 1 ? one : many}`;

export function duration(ms: number): string {
  if (Math.abs(ms) < 1000) return `${figure(ms)} ms`;
  if (ms < 2 * MINUTE) return `${figure(ms / 1000)} s`;
  const rest = ms % MINUTE;
  return `${figure((ms - rest) / MINUTE)} min${rest > 0 ? ` ${figure(rest / 1000)} s` : ""}`;
}
