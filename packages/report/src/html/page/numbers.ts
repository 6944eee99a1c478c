/** Numbers as every report writes them. It sits with the page's code because the browser needs it too. */

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

export const figure = (value: number): string => GROUPED.format(value);

/** `1 run`, `1,000 runs`. */
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${figure(count)} ${count === 1 ? one : many}`;

export const duration = (ms: number): string => (Math.abs(ms) < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);
