/** `judge`: today's claims, applied to a receipt's stored events. No system is set up. */
import { NO_COUNTS, type Receipt } from "#evidence";
import { causesOf } from "#oracle";
import { applyClaims } from "./claims.js";
import { type Draft, withGoneClaims } from "./draft.js";
import { headerOf } from "./header.js";
import { type HistorySettings, rejudgeHistory } from "./histories.js";
import type { Project } from "./project.js";
import { descentFrom } from "./replay.js";
import { projectPath, trustedPath } from "./root.js";
import { scenarioOf } from "./scenarios.js";

export interface JudgeOptions extends HistorySettings {
  /** The scenario's file, if it has moved. */
  scenario?: string | undefined;
  /** A module whose default export is `{ name: claim }`, in place of the scenario's claims. */
  claims?: string | undefined;
}

/** Judges a receipt, which was read from `path`, and writes nothing. */
export async function judgeReceipt(
  project: Project,
  path: string,
  receipt: Receipt,
  options: JudgeOptions = {},
): Promise<Draft> {
  if (receipt.kind === "history") return rejudgeHistory(project, path, receipt, options);
  const { root } = project;
  const earlierFile = receipt.settings?.["claims"];
  let file = options.claims === undefined ? undefined : projectPath(root, options.claims);
  if (typeof earlierFile === "string" && options.scenario === undefined) file ??= trustedPath(root, earlierFile, path);
  const scenario = file === undefined ? await scenarioOf(project, path, receipt, options.scenario) : undefined;
  const source = scenario ? { scenario } : { file: file!, withCompletes: true };
  const { milliseconds, modules, claims, runs } = await applyClaims(
    project,
    source,
    receipt.runs,
    causesOf(receipt.claims),
  );

  const { name, seed, mutation, repeats } = receipt;
  const settings = file === undefined ? undefined : { claims: file };
  const subject = {
    name,
    file: receipt.file,
    ...(scenario && { file: scenario.file, expectFail: scenario.expectFail }),
  };
  const parents = [{ relation: "rejudged-from" as const, digest: receipt.digest }];
  const content = {
    ...headerOf(root, { ...subject, modules, mutation, settings }, seed, parents),
    ...withGoneClaims(file === earlierFile ? receipt.claims : [], claims),
    counts: { ...NO_COUNTS, runs: runs.length, choices: receipt.counts.choices },
    repeats,
    notes: [],
    runs,
  };
  return { content, searchMs: milliseconds, ...descentFrom(project, receipt) };
}
