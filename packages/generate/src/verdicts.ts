/** What a generated test asks of a receipt. `--check` asks the same, and compares. */
import type { Receipt, ReceiptContent } from "#evidence";
import { judgeReceipt, type Project, replayReceipt } from "#project";

/** The module whose claims a receipt was judged by, if they were not a scenario's. */
export function claimsFileOf({ kind, file, settings }: Receipt): string | undefined {
  const given = settings?.["claims"];
  return kind === "history" ? file : typeof given === "string" ? given : undefined;
}

/** Whether it has no system to run again: an imported history, or a verdict of `judge --claims`. */
export const isStoredEvidence = (receipt: Receipt): boolean =>
  receipt.kind === "history" || claimsFileOf(receipt) !== undefined;

/** Today's verdicts on the receipt at `path`. `scenario` is the scenario's file, if it has moved. */
export async function verdictsToday(
  project: Project,
  path: string,
  receipt: Receipt,
  scenario?: string,
): Promise<ReceiptContent> {
  const decide = isStoredEvidence(receipt) ? judgeReceipt : replayReceipt;
  const options = claimsFileOf(receipt) === undefined ? { scenario } : {};
  return (await decide(project, path, receipt, options)).content;
}
