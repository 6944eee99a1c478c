/** Parsers for flags' values. Commander names the flag in the error. */
import { InvalidArgumentError, Option } from "commander";

/** A parser of whole numbers within bounds. */
export const wholeNumber =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const value = /^\s*\d[\d_]*\s*$/.test(text) ? Number(text.replaceAll("_", "")) : NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** `30s`, `5m`, `1.5h` or `200ms`, in milliseconds. A bare number is seconds. */
export function duration(text: string): number {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?)\s*(ms|s|m|h)?$/.exec(text.trim().toLowerCase()) ?? [];
  const milliseconds = Number(amount) * UNITS[unit]!;
  if (milliseconds > 0) return milliseconds;
  throw new InvalidArgumentError("Give a time such as 200ms, 30s, 5m or 2h.");
}

/** `2/5`: the second of five shards. */
export function shard(text: string): [index: number, of: number] {
  const [index = 0, of = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= of) return [index, of];
  throw new InvalidArgumentError("Give i/n, with i from 1 to n, such as 2/5.");
}

/** `--seed`, which `INQUEST_SEED` gives too. An empty variable, as CI systems leave one, is no seed. */
export function seedOption(): Option {
  const option = new Option("--seed <n>", "the seed; random unless this or INQUEST_SEED gives it").argParser(
    wholeNumber(0),
  );
  return process.env["INQUEST_SEED"] ? option.env("INQUEST_SEED") : option;
}
