import { BadInput } from "#evidence";
import { randomSeed } from "#project";

/** The seed of a search inside a test: the one given, else `INQUEST_SEED`, else a random one. */
export function seedFrom(given: number | undefined): number {
  const seed = given ?? (process.env["INQUEST_SEED"] ? Number(process.env["INQUEST_SEED"]) : randomSeed());
  if (Number.isSafeInteger(seed) && seed >= 0) return seed;
  throw new BadInput("a seed, or INQUEST_SEED, must be a whole number of 0 or more");
}
