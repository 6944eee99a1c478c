/** Proofs that are vitest tests. */
import { type FileOutcome, runVitest, type TestOutcome } from "#project";
import { textIfThere } from "./files.js";
import { among, KNOWN_BUG, type Located, type ProofResult } from "./proof.js";

export const isTestFile = (file: string): boolean =>
  /\.(?:test|spec)\.\w+$/.test(file) ||
  (!file.includes(".scenario.") && /["']vitest["']/.test(textIfThere(file) ?? ""));

/** A test's title, alone or after any number of the `describe` titles around it. */
function answersTo({ ancestorTitles, title }: TestOutcome, name: string): boolean {
  const parts = [...ancestorTitles, title];
  return parts.some((_, from) => [" > ", " ", "::"].some((mark) => parts.slice(from).join(mark) === name));
}

function resultOf({ tests, trouble }: FileOutcome, name: string): ProofResult {
  const cited = tests.filter((test) => answersTo(test, name));
  const failed = cited.find(({ status }) => status === "failed");
  if (failed) {
    const message = failed.failureMessages[0]?.split("\n")[0];
    return { status: failed.meta.verdict === "INCONCLUSIVE" ? "inconclusive" : "red", message };
  }
  if (cited.some(({ meta }) => meta.verdict === "FAIL")) return { status: "red", message: KNOWN_BUG };
  if (cited.some(({ status, expectsFailure }) => status === "passed" && expectsFailure))
    return { status: "red", message: "it is a test.fails, so it passes only while its check does not hold" };
  if (cited.some(({ isFlaky }) => isFlaky))
    return { status: "red", message: "it failed, and passed only when it was tried again" };
  if (trouble) return { status: "red", message: trouble };
  if (cited.length === 0)
    return {
      status: "missing",
      message: `no test has this title: there are ${among(tests.map(({ title }) => title))}`,
    };
  return cited.every(({ status }) => status === "passed")
    ? { status: "green" }
    : { status: "skipped", message: "it did not run" };
}

/** Runs the cited files whole, since a test may rely on those before it. */
export async function proveByTests(root: string, cited: readonly Located[]): Promise<ProofResult[]> {
  if (cited.length === 0) return [];
  const outcomes = await runVitest(root, [...new Set(cited.map(({ file }) => file))]);
  return cited.map(({ file, name }) => resultOf(outcomes.get(file)!, name));
}
