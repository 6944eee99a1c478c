import type { Verdict } from "#evidence";

export type Tone = Verdict | "strong" | "faint" | "fault" | `actor${number}`;

/** Dresses text that is already printable. */
export type Paint = (tone: Tone, text: string) => string;

const CODES: Partial<Record<Tone, string>> = {
  PASS: "32",
  FAIL: "1;31",
  INCONCLUSIVE: "1;33",
  strong: "1",
  faint: "2",
  fault: "33",
};
const ACTOR_CODES = ["36", "35", "34", "96", "95", "94"];

export const plain: Paint = (_tone, text) => text;

const coloured: Paint = (tone, text) => {
  const code = CODES[tone] ?? ACTOR_CODES[Number(tone.slice("actor".length)) % ACTOR_CODES.length];
  return text && `\x1b[${code}m${text}\x1b[0m`;
};

/** Colour on a terminal or under `FORCE_COLOR`, and never under `NO_COLOR`. */
export function paintFor({ isTTY }: { isTTY?: boolean }): Paint {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return plain;
  if (FORCE_COLOR) return FORCE_COLOR === "0" || FORCE_COLOR === "false" ? plain : coloured;
  return isTTY && TERM !== "dumb" ? coloured : plain;
}
