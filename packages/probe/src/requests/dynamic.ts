/** The editors' own variables, such as `{{$guid}}`. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { onFile, sha256 } from "#evidence";

const DAY = 86_400_000;
const UNITS: Record<string, number> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY,
  w: 7 * DAY,
  M: 30 * DAY,
  y: 365 * DAY,
};
const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const ALPHABETS: Record<string, string> = {
  alphabetic: LETTERS,
  alphanumeric: `${LETTERS}0123456789`,
  hexadecimal: "0123456789abcdef",
};
const LONGEST_RANDOM_TEXT = 10_000;

/**
 * The value of `$name arguments`, if it has one. What is random in an editor follows from `seed` here, so that a serial
 * order, a run and its replay all send the same request.
 */
export function dynamicValue(expression: string, seed: string, folder: string): string | undefined {
  const [name = "", ...args] = expression.slice(1).match(/"[^"]*"|'[^']*'|[^\s(),]+/g) ?? [];
  const hex = sha256(seed);
  const below = (limit: number, salt = 0): number => parseInt(sha256(`${seed} ${salt}`).slice(0, 12), 16) % limit;
  const moment = (amount = "0", unit = "ms"): Date => new Date(Date.now() + Number(amount) * UNITS[unit]!);
  const valid = (date: Date): Date | undefined => (Number.isNaN(date.getTime()) ? undefined : date);

  switch (name) {
    case "guid":
    case "uuid":
    case "random.uuid":
      return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
    case "randomInt":
    case "random.integer": {
      const [min = 0, max = 1000] = args.map(Number);
      return max > min ? String(min + below(max - min)) : undefined;
    }
    case "random.email":
      return `${hex.slice(0, 10)}@example.test`;
    case "timestamp":
      return valid(moment(...args)) && String(Math.floor(moment(...args).getTime() / 1000));
    case "isoTimestamp":
      return moment().toISOString();
    case "datetime":
    case "localDatetime": {
      const date = valid(moment(...args.slice(1)));
      if (!date || args[0] === undefined) return undefined;
      return args[0] === "rfc1123" ? date.toUTCString() : formatted(date.toISOString(), args[0]);
    }
    case "processEnv":
      return process.env[args[0] ?? ""];
    case "dotenv": {
      const path = join(folder, ".env");
      const text = existsSync(path) ? onFile(path, () => readFileSync(path, "utf8")) : "";
      return (parseEnv(text) as Record<string, string>)[args[0] ?? ""];
    }
  }
  if (name.startsWith("env.")) return process.env[name.slice(4)];
  const [alphabet, length] = [ALPHABETS[/^random\.(alpha\w+|hexadecimal)$/.exec(name)?.[1] ?? ""], Number(args[0])];
  if (!alphabet || !(length <= LONGEST_RANDOM_TEXT)) return undefined;
  return Array.from({ length }, (_, at) => alphabet[below(alphabet.length, at)]).join("");
}

/** `iso8601`, or a quoted pattern such as `"YYYY-MM-DD"`. */
function formatted(iso: string, format: string): string | undefined {
  if (format === "iso8601") return iso;
  const fields = "YYYY-MM-DDTHH:mm:ss.SSS";
  const field = (name: string): string => iso.slice(fields.indexOf(name), fields.indexOf(name) + name.length);
  return /^["']/.test(format) ? format.slice(1, -1).replace(/YYYY|MM|DD|HH|mm|ss|SSS/g, field) : undefined;
}
