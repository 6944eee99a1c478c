import { type Ancestor, isBadInput, lineageOf, type Receipt, verifyReceipt } from "#evidence";
import { ancestorJson, findKin } from "./ancestry.js";
import { counted, figure } from "./html/page/numbers.js";
import { oneLine } from "./printable.js";
import { indented } from "./terminal/claim.js";
import { lineageLines } from "./terminal/lineage.js";
import type { Paint } from "./terminal/style.js";
import { jsonText } from "./value/json.js";

/** A file that was checked. It has a `receipt` if it is whole, and else an `error` that names the place. */
export interface Verification {
  path: string;
  receipt?: Pick<Receipt, "name" | "verdict" | "digest" | "parents">;
  error?: string;
  lineage: Ancestor[];
}

/** Checks every byte of each file, and traces its lineage. A damaged file does not stop the rest. */
export function verifyFiles(paths: readonly string[]): Verification[] {
  const checked = paths.map((path): Omit<Verification, "lineage"> => {
    try {
      const { name, verdict, digest, parents } = verifyReceipt(path);
      return { path, receipt: { name, verdict, digest, parents } };
    } catch (error) {
      if (isBadInput(error)) return { path, error: error.message };
      throw error;
    }
  });
  const kin = findKin(checked.flatMap(({ path, receipt }) => (receipt ? { path, ...receipt } : [])));
  return checked.map((each) => ({ ...each, lineage: lineageOf(each.receipt?.parents ?? [], kin) }));
}

export function verificationText(verifications: readonly Verification[], paint: Paint): string {
  const lines = verifications.flatMap(({ path, receipt, lineage }) => {
    if (!receipt) return `${paint("FAIL", "✗ REFUSED")} ${oneLine(path)}`;
    const facts = [`${receipt.verdict} ${oneLine(receipt.name)}`, paint("faint", `digest ${receipt.digest}`)];
    return [`${paint("PASS", "✓ whole")} ${oneLine(path)}`, ...indented([...facts, ...lineageLines(lineage, paint)])];
  });
  const refused = verifications.filter(({ receipt }) => !receipt).length;
  const totals = `${figure(verifications.length - refused)} whole${refused > 0 ? `, ${figure(refused)} refused` : ""}`;
  return [...lines, `${counted(verifications.length, "file")}: ${totals}`, ""].join("\n");
}

export function verificationJson(verifications: readonly Verification[]): string {
  const results = verifications.map(({ path, receipt, error, lineage }) => ({
    receipt: path,
    whole: receipt !== undefined,
    error,
    name: receipt?.name,
    verdict: receipt?.verdict,
    receiptDigest: receipt?.digest,
    lineage: lineage.map(ancestorJson),
  }));
  return jsonText({ whole: results.every(({ whole }) => whole), results });
}
