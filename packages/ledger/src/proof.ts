import type { Citation } from "./rows.js";

/** Only `green` proves anything. `kills-nothing` is a green claim that kills no mutant, under `--strict`. */
export type ProofStatus = "green" | "red" | "skipped" | "missing" | "inconclusive" | "kills-nothing";

export const KNOWN_BUG = "its scenario is marked expectFail: a known bug proves no guarantee";

export interface ProofResult {
  status: ProofStatus;
  message?: string | undefined;
  /** For a claim: the mutants that it kills. */
  kills?: string[];
  receipt?: string | undefined;
}

export type Proof = Citation & ProofResult;

/** A citation whose file is there. */
export interface Located extends Citation {
  /** Absolute. */
  file: string;
}

/** A list of names that tells what a misspelt one could have been. */
export function among(names: Iterable<string>): string {
  const all = [...new Set(names)].map((name) => JSON.stringify(name));
  return all.length > 8 ? `${all.slice(0, 8).join(", ")} and ${all.length - 8} more` : all.join(", ");
}
