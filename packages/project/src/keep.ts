/** Turns a draft into receipts on disk. Nothing that goes wrong there costs a FAIL. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isBadInput, onFile, type ReceiptContent, relocate, type Result, writeReceipt } from "#evidence";
import type { Draft } from "./draft.js";
import type { Project } from "./project.js";

/** For work that goes on after a failure, and may be killed or meet bad input before it returns. */
export interface FailureListener {
  /** Hears of a FAIL that has been stored. `earlier` is the result that it takes the place of. */
  onFailure?: ((result: Result, earlier?: Result) => void) | undefined;
}

function write(folder: string, content: ReceiptContent, shrunkFrom?: ReceiptContent): Pick<Result, "receipt" | "path"> {
  const parents = [...content.parents];
  if (shrunkFrom) parents.unshift({ relation: "shrunk-from", digest: writeReceipt(folder, shrunkFrom).digest });
  const whole = { ...content, parents };
  const { path, digest } = writeReceipt(folder, whole);
  return { receipt: { ...whole, digest }, path };
}

/** A failure that its folder would not take goes to a temporary one. With no room there, it has no path. */
function writeElsewhere(failure: ReceiptContent, trouble: string): Pick<Result, "receipt" | "path"> {
  const noting = (note: string): ReceiptContent => ({ ...failure, notes: [...failure.notes, `${note}: ${trouble}.`] });
  let folder: string | undefined;
  try {
    folder = onFile(tmpdir(), () => mkdtempSync(join(tmpdir(), "inquest-failure-")));
    return write(folder, noting("The receipt is in a temporary folder, since its own would not take it"));
  } catch (error) {
    if (!isBadInput(error)) throw error;
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
    return { receipt: { ...noting("No receipt could be written"), digest: "" }, path: "" };
  }
}

/** Writes a draft's receipts into a folder. The journals of its live runs have then served their purpose. */
export function keep(project: Project, folder: string, { content, shrunkFrom, ...rest }: Draft): Result {
  const portable = (each: ReceiptContent): ReceiptContent => ({
    ...each,
    // A history was made elsewhere, and owes nothing to this folder.
    runs: each.kind === "history" ? each.runs : each.runs.map((run) => relocate(run, project.root)),
  });
  const journals = project.takeJournals();
  let written: Pick<Result, "receipt" | "path">;
  try {
    written = write(folder, portable(content), shrunkFrom && portable(shrunkFrom));
  } catch (error) {
    if (!isBadInput(error) || content.verdict !== "FAIL") throw error;
    written = writeElsewhere(portable(content), error.message);
  }
  if (written.path !== "") for (const journal of journals) rmSync(journal, { force: true });
  return { ...rest, ...written };
}
