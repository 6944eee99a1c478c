/** `judge` over whatever its paths name: receipts, histories, and folders of both. */
import { statSync } from "node:fs";
import { BadInput, checkFolder, looksLikeReceipt, readReceipt, type Result } from "#evidence";
import { looksLikeHistory } from "#formats";
import { withoutRepeats } from "#report";
import type { Draft } from "./draft.js";
import { findFiles, RECEIPT_FILES, type Wanted } from "./find-files.js";
import { type ImportOptions, judgeHistory } from "./histories.js";
import { type JudgeOptions, judgeReceipt } from "./judge.js";
import { type FailureListener, keep } from "./keep.js";
import { type Filed, mergeShards } from "./merge.js";
import { Project } from "./project.js";

export interface JudgeFilesOptions extends JudgeOptions, ImportOptions, FailureListener {
  /** The folder for the receipts; by default `receipts/runs`. */
  out?: string;
  /** Takes the receipts as the shards of searches, and judges each search as a whole. */
  merge?: boolean | undefined;
  /** Hears of each file in a folder that could have been a history by its name, and is none. */
  onPassedOver?(path: string): void;
}

/** Taken whatever they hold, so that a damaged one is an error and is not overlooked. */
const SURE_NAME = /\.(?:edn|har|jsonl|ndjson)(?:\.gz)?$/i;
const LIKELY_NAME = /\.(?:log|txt|json)(?:\.gz)?$/i;
/** What Jepsen stores beside a history. */
const JEPSEN_OTHER = /^(?:results|test)\.edn$/;
const HISTORY_OPTIONS = [
  "model",
  "initial",
  "budget",
  "timeout",
  "conventions",
  "independentKeys",
  "timeUnit",
] as const;

/** Judges receipts and histories in the order given, and writes a receipt for each. If one is bad, it has written only the failures. */
export async function judgeFiles(paths: readonly string[], options: JudgeFilesOptions = {}): Promise<Result[]> {
  if (paths.length === 0) throw new BadInput("there is nothing to judge: give a receipt, a history or a folder");
  const files = findFiles(paths, options.merge ? RECEIPT_FILES : judgeable(options)).map((path) => ({
    path,
    receipt: options.merge || isReceipt(path) ? readReceipt(path) : undefined,
  }));
  const stray = HISTORY_OPTIONS.find((name) => options[name] !== undefined);
  if (stray && files.every(({ receipt }) => receipt?.kind === "scenario")) {
    throw new BadInput(`${files[0]!.path}: is a scenario's receipt, and the option "${stray}" is for histories`);
  }

  const { out = "receipts/runs", onFailure } = options;
  checkFolder(out);
  // No signal is caught: no system needs cleaning up, and a handler would keep Ctrl-C from a long search.
  const project = new Project();
  try {
    if (options.merge)
      return (await mergeShards(project, files as Filed[], options)).map((draft) => keep(project, out, draft));
    const judged: (Draft | Result)[] = [];
    for (const { path, receipt } of files) {
      const draft = await (receipt
        ? judgeReceipt(project, path, receipt, options)
        : judgeHistory(project, path, options));
      const failure = draft.content.verdict === "FAIL" ? keep(project, out, draft) : undefined;
      judged.push(failure ?? draft);
      if (failure && files.length > 1) onFailure?.(failure);
    }
    const results = judged.map((each) => ("content" in each ? keep(project, out, each) : each));
    const origins = results.map((result, at) => ({ result, receipt: files[at]!.receipt ?? result.receipt }));
    return withoutRepeats(origins, ({ result }) => result.receipt).map(({ result }) => result);
  } finally {
    await project.close();
  }
}

const isReceipt = (path: string): boolean =>
  RECEIPT_FILES.matches(path, path) || (statSync(path).isFile() && looksLikeReceipt(path));

function judgeable({ onPassedOver }: JudgeFilesOptions): Wanted {
  return {
    what: "receipt or history",
    matches(name, path) {
      if (RECEIPT_FILES.matches(name, path)) return true;
      if (SURE_NAME.test(name)) return !JEPSEN_OTHER.test(name);
      if (!LIKELY_NAME.test(name)) return false;
      if (looksLikeHistory(path)) return true;
      onPassedOver?.(path);
      return false;
    },
  };
}
