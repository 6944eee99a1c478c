/** `ledger`: checks that each guarantee cites a proof that is green. */
import { dirname, resolve } from "node:path";
import { type Verdict, worst } from "#evidence";
import { type Project, randomSeed } from "#project";
import { type ClaimOptions, proveByClaims } from "./claim-proofs.js";
import { realFile } from "./files.js";
import { proseOf } from "./markdown.js";
import { type MissingPath, missingPaths } from "./paths.js";
import type { Located, Proof, ProofResult } from "./proof.js";
import { type Citation, type Row, rowsOf } from "./rows.js";
import { isTestFile, proveByTests } from "./test-proofs.js";

export type LedgerOptions = Omit<ClaimOptions, "seed"> & { seed?: number | undefined };

export interface CheckedRow extends Omit<Row, "citations"> {
  verdict: Verdict;
  proofs: Proof[];
}

export interface Ledger {
  file: string;
  verdict: Verdict;
  seed: number;
  rows: CheckedRow[];
  missingPaths: MissingPath[];
}

const verdictOf = ({ status }: ProofResult): Verdict =>
  status === "green" ? "PASS" : status === "inconclusive" ? "INCONCLUSIVE" : "FAIL";

export async function checkLedger(project: Project, path: string, options: LedgerOptions): Promise<Ledger> {
  const { root } = project;
  const { seed = randomSeed(), onProgress } = options;
  const lines = proseOf(path);
  const rows = rowsOf(path, lines);
  const missing = missingPaths(root, path, lines);

  const proofResults = new Map<Citation, ProofResult>();
  const located = new Map<Located, Citation>();
  for (const citation of rows.flatMap(({ citations }) => citations)) {
    const file = [dirname(path), root].map((base) => realFile(resolve(base, citation.path))).find(Boolean);
    if (!file) proofResults.set(citation, { status: "missing", message: "there is no such file" });
    else if (citation.name === "")
      proofResults.set(citation, { status: "missing", message: "it names no claim or test: write path::name" });
    else located.set({ ...citation, file }, citation);
  }
  const tests = [...located.keys()].filter(({ file }) => isTestFile(file));
  const claims = [...located.keys()].filter((each) => !tests.includes(each));
  const note = (cited: Located[], found: ProofResult[]): void =>
    cited.forEach((each, at) => proofResults.set(located.get(each)!, found[at]!));
  note(claims, await proveByClaims(project, claims, { ...options, seed }));
  onProgress?.("running the cited tests");
  note(
    tests,
    project.interrupted
      ? tests.map(() => ({ status: "inconclusive", message: "interrupted" }))
      : await proveByTests(root, tests),
  );

  const checked = rows.map(({ citations, ...row }): CheckedRow => {
    const proofs = citations.map((citation) => ({ ...citation, ...proofResults.get(citation)! }));
    return { ...row, verdict: proofs.length === 0 ? "FAIL" : worst(proofs.map(verdictOf)), proofs };
  });
  const verdict = missing.length > 0 ? "FAIL" : worst(checked.map((row) => row.verdict));
  return { file: path, verdict, seed, rows: checked, missingPaths: missing };
}
