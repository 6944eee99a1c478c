/** Runs one of this folder's catalogues, for the tests. */
import { expect } from "vitest";
import { inquest, scratch } from "../../testing/project.js";

interface Judged {
  name: string;
  status: string;
  message: string;
}

export async function mutantsOf(catalogue: string): Promise<Judged[]> {
  const options = ["--json", "--seed", "1", "--jobs", "2", "--out", scratch()];
  const { json } = await inquest(["mutate", `domains/self/${catalogue}`, ...options]);
  const { baseline, mutants } = json as { baseline: { verdict: string }; mutants: Judged[] };
  expect(baseline.verdict).toBe("PASS");
  return mutants;
}

export const isSettled = ({ status }: Judged): boolean => status === "killed" || status === "equivalent";
export const described = ({ name, status, message }: Judged): string => `${status}: ${name}: ${message}`;
