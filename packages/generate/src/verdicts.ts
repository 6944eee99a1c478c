/** What a generated test asks of a receipt. `--check` asks the same, and compares. */
import type { Receipt, ReceiptContent } from "#evidence";
import { judgeReceipt, type Project, replayReceipt } from "#project";

/** Whether running it again could not repeat it: an imported history, or a live run. */
export const isStoredEvidence = ({ kind, runs }: Receipt): boolean =>
  kind === "history" || runs.some(({ clock }) => clock === "real");

/** Today's verdicts on the receipt at `path`. `scenario` is the scenario's file, if it has moved. */
export async function verdictsToday(
  project: Project,
  path: string,
  receipt: Receipt,
  scenario?: string,
): Promise<ReceiptContent> {
  const decide = isStoredEvidence(receipt) ? judgeReceipt : replayReceipt;
  return (await decide(project, path, receipt, { scenario })).content;
}
