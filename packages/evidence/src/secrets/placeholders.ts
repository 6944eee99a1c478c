import { asLatin1, type Substitutions } from "../substitutions.js";

const MARK = "⟦secret ";

export const placeholderFor = (number: number): string => `${MARK}${number}⟧`;

/** Whether text or bytes hold a secret's placeholder. */
export const holdsSecret = (value: string | Buffer): boolean => value.includes(MARK);

/**
 * Numbers placeholders afresh, in the order in which they are met. Their own numbers depend on the worker's past: a
 * secret that `world.once` named in an earlier run comes first in later ones.
 */
export function renumbering(): Pick<Substitutions, "text" | "bytes"> {
  const numbers = new Map<string, number>();
  const renumber = (text: string, mark: string): string =>
    text.replace(new RegExp(`(?<=${mark})\\d+`, "g"), (old) =>
      String(numbers.get(old) ?? numbers.set(old, numbers.size + 1).size),
    );
  return {
    text: (text) => (holdsSecret(text) ? renumber(text, MARK) : text),
    bytes: (bytes) =>
      holdsSecret(bytes) ? Buffer.from(renumber(bytes.toString("latin1"), asLatin1(MARK)), "latin1") : bytes,
  };
}
