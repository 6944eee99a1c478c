import { oneLine, type Paint } from "#report";
import type { CheckedRow, Ledger } from "./ledger.js";
import type { Proof } from "./proof.js";

const MARKS = { PASS: "✓ proven", FAIL: "✗ NOT PROVEN", INCONCLUSIVE: "? INCONCLUSIVE" };

function proofLines({ path, name, status, message, kills, receipt }: Proof, paint: Paint): string[] {
  const title = oneLine(`${path}::${name}`);
  if (status !== "green") {
    const where = receipt && status !== "kills-nothing" ? ` (${receipt})` : "";
    return [
      `    ${paint(status === "inconclusive" ? "INCONCLUSIVE" : "FAIL", status)} ${title}`,
      `      ${oneLine(`${message}${where}`)}`,
    ];
  }
  const teeth = kills?.length === 0 ? ["kills no mutant"] : (kills ?? []).map((mutant) => `kills ${oneLine(mutant)}`);
  return [`    ${title}`, ...teeth.map((line) => paint("faint", `      ${line}`))];
}

function rowLines(file: string, { verdict, invariant, line, proofs }: CheckedRow, paint: Paint): string[] {
  const head = `${paint(verdict, MARKS[verdict])} ${oneLine(invariant)}  ${paint("faint", `${oneLine(file)}:${line}`)}`;
  return [
    head,
    ...(proofs.length === 0 ? ["    it cites no proof"] : proofs.flatMap((proof) => proofLines(proof, paint))),
  ];
}

/** A checked ledger, for the terminal. */
export function ledgerText({ file, verdict, seed, rows, missingPaths }: Ledger, paint: Paint): string {
  const proven = rows.filter((row) => row.verdict === "PASS").length;
  const gone = missingPaths.length === 0 ? "" : `; paths that do not exist: ${missingPaths.length}`;
  return [
    ...rows.flatMap((row) => rowLines(file, row, paint)),
    ...missingPaths.map(
      (each) => `${paint("FAIL", "✗")} ${oneLine(`${each.file}:${each.line}: ${each.path} does not exist`)}`,
    ),
    "",
    `${paint(verdict, verdict)} ${proven} of ${rows.length} proven${gone}, seed ${seed}`,
  ].join("\n");
}
