/** A receipt as text for a job's result. It goes through a file, so the code that checks it is `verify`'s own. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, readReceipt, type Receipt, type ReceiptContent, writeReceipt } from "#evidence";

function inScratch<T>(use: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "inquest-answer-"));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const receiptToText = (content: ReceiptContent): string =>
  inScratch((folder) => readFileSync(writeReceipt(folder, content).path, "base64"));

/** Throws if any byte of the receipt is changed, missing or added. */
export const receiptFromText = (text: string): Receipt =>
  inScratch((folder) => {
    const path = join(folder, "answer.receipt");
    writeFileSync(path, text, "base64");
    try {
      return readReceipt(path);
    } catch (error) {
      throw new Error(messageOf(error).replace(path, "its receipt"));
    }
  });
