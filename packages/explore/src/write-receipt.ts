import { type Parent, type Receipt, relocate, writeReceipt } from "#evidence";
import { headerOf } from "#project";
import type { Account } from "#runner";
import type { TestPlace } from "./test-receipt.js";
import { loadedModules } from "./vitest/worker-state.js";

export interface Subject {
  root: string;
  name: string;
  /** Within the project. */
  file: string;
  place: TestPlace;
}

/** Writes the receipt of a test's search, or of its replay of `parent`. Returns its path, and what it holds. */
export function writeTestReceipt(
  folder: string,
  { root, name, file, place }: Subject,
  account: Account,
  origin: { seed: number } | Receipt,
): { path: string; account: Account } {
  const parents: Parent[] = "digest" in origin ? [{ relation: "replay-of", digest: origin.digest }] : [];
  const subject = { name, file, modules: [file, ...loadedModules(root)], settings: { test: place } };
  const portable = { ...account, runs: account.runs.map((run) => relocate(run, root)) };
  const { path } = writeReceipt(folder, { ...headerOf(root, subject, origin.seed, parents), ...portable });
  return { path, account: portable };
}
