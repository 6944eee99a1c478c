/** Histories: other tools' records, judged by a built-in model, a user's claims, or both. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { BadInput, NO_COUNTS, type Parent, type Receipt, type ReceiptContent, type Run } from "#evidence";
import { type History, type ReadOptions, readHistory } from "#formats";
import { judgeRuns } from "#oracle";
import { applyClaims, applyClaimsToFile, applyShippedClaims, areShipped, type Verdicts } from "./claims.js";
import { type Draft, withGoneClaims } from "./draft.js";
import { headerOf } from "./header.js";
import {
  checkOperations,
  MODEL_CLAIM,
  modelClaims,
  type ModelSettings,
  notesOn,
  underConventions,
} from "./histories-model.js";
import { hasChanged } from "./modules/digests.js";
import type { Project } from "./project.js";
import { projectPath, trustedPath } from "./root.js";
import type { ClaimsSource } from "./scenario-jobs.js";

/** How a history is judged. Its receipt keeps this as its `settings`, with `claims` as a path within the project. */
export type HistorySettings = ModelSettings & {
  /** A module whose default export is `{ name: claim }`. */
  claims?: string;
};

export interface ImportOptions extends Pick<ReadOptions, "independentKeys" | "timeUnit"> {
  /** Sees each history before it is judged, and may add events and notes, which its receipt then keeps. */
  onImport?(history: History, path: string): void;
}

interface Subject {
  name: string;
  run: Run;
  parent: Parent;
  /** What its reader had to say. */
  notes: string[];
  /** The claims that it must still have. */
  earlier: Receipt["claims"];
  /** What the claims file makes of it, if that is known already. */
  applied?: Verdicts | undefined;
}

/** From this size on, to read a file twice costs less than to hand its events to a worker, and takes half the memory. */
const LONG_BYTES = 2 ** 21;

/** A pipe, which can be read only once, has no size. */
const isLong = (path: string): boolean => (statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= LONG_BYTES;

const sourceOf = (file: string, { timeout }: HistorySettings): ClaimsSource => ({
  file,
  withCompletes: false,
  timeout,
});

/** Reads and judges the history at `path`, and writes nothing. */
export async function judgeHistory(
  project: Project,
  path: string,
  { independentKeys, timeUnit, onImport, ...options }: HistorySettings & ImportOptions,
): Promise<Draft> {
  const settings = settingsOf(project, options);
  const { claims } = settings;
  const applied =
    claims !== undefined && !areShipped(claims) && !onImport && isLong(path)
      ? await applyClaimsToFile(project, {
          source: sourceOf(claims, settings),
          path: resolve(path),
          options: { independentKeys, timeUnit, label: path },
          settings,
        })
      : undefined;
  const history = readHistory(path, { independentKeys, timeUnit }, (read) => onImport?.(read, path));
  const { run, digest, notes, format } = history;
  if (settings.model === undefined && settings.claims === undefined) {
    throw new BadInput(`${path}: say how to judge this ${format} file, with --model NAME or --claims FILE`);
  }
  // A file that is still being written has grown since the worker read it.
  const isSame = (applied?.digest ?? digest) === digest;
  const parent: Parent = { relation: "imported-from", digest };
  return {
    ...(await decide(
      project,
      { name: path, run, parent, notes, earlier: [], applied: isSame ? applied : undefined },
      settings,
    )),
    sourceChanged: false,
  };
}

/**
 * Judges a history's receipt, which was read from `path`, by its own settings and today's claims. It writes nothing.
 * An option takes the place of its setting; a model or claims file takes the place of both.
 */
export async function rejudgeHistory(
  project: Project,
  path: string,
  receipt: Receipt,
  options: HistorySettings = {},
  relation: Parent["relation"] = "rejudged-from",
): Promise<Draft> {
  const stored: HistorySettings = receipt.settings ?? {};
  const given = settingsOf(project, options);
  const { model, claims } = given.model === undefined && given.claims === undefined ? stored : given;
  const [run] = receipt.runs;
  if (!run || (model === undefined && claims === undefined)) {
    throw new BadInput(`${path}: it has no history, or does not say how to judge it`);
  }
  const remedy = ": if the claims have moved, give their file to inquest judge with --claims";
  const trusted = (file: string): string => (areShipped(file) ? file : trustedPath(project.root, file, path, remedy));
  const settings = defined({
    ...(model === stored.model ? stored : { conventions: stored.conventions }),
    ...given,
    model,
    claims: claims === undefined ? undefined : (given.claims ?? trusted(String(claims))),
  });
  const isSame = model === stored.model && claims === stored.claims;
  const ownNotes = notesOn(stored);
  const subject: Subject = {
    name: receipt.name,
    run,
    parent: { relation, digest: receipt.digest },
    notes: receipt.notes.filter((note) => !ownNotes.includes(note)),
    earlier: isSame ? receipt.claims : [],
  };
  return { ...(await decide(project, subject, settings)), sourceChanged: hasChanged(project.root, receipt.modules) };
}

function settingsOf(
  { root }: Project,
  { model, initial, budget, timeout, conventions, claims }: HistorySettings,
): HistorySettings {
  const named = claims && (areShipped(claims) ? claims : projectPath(root, claims));
  return defined({ model, initial, budget, timeout, conventions, claims: named });
}

const defined = (settings: HistorySettings): HistorySettings =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));

async function decide(
  project: Project,
  { name, run, parent, notes, earlier, applied }: Subject,
  settings: HistorySettings,
): Promise<Pick<Draft, "content" | "searchMs">> {
  const builtIn = modelClaims(settings);
  checkOperations(run, settings);
  const runs = [underConventions(run, settings)];
  const file = settings.claims;
  const users =
    file === undefined
      ? undefined
      : await (applied ??
          (areShipped(file) ? applyShippedClaims(file, runs) : applyClaims(project, sourceOf(file, settings), runs)));
  const started = performance.now();
  const { claims } = judgeRuns(builtIn, runs);
  const searchMs = performance.now() - started + (users?.milliseconds ?? 0);
  if (claims[0] && users?.claims.some((claim) => claim.name === MODEL_CLAIM)) claims[0].name += " (--model)";

  const source = { file: file && areShipped(file) ? undefined : file, modules: users?.modules ?? [] };
  const content: ReceiptContent = {
    ...headerOf(project.root, { name, kind: "history", ...source, settings }, 0, [parent]),
    ...withGoneClaims(earlier, [...claims, ...(users?.claims ?? [])]),
    counts: { ...NO_COUNTS, runs: 1, faults: run.events.filter(({ kind }) => kind === "fault").length },
    notes: [...notes, ...notesOn(settings)],
    runs: [run],
  };
  return { content, searchMs };
}
