/** The instrumented copies of the project that a worker makes. */
import { join } from "node:path";
import { BadInput, messageOf, type Mutation } from "#evidence";
import { applyMutation, type Overlay, readSource } from "#project";
import { FIRST_SITE, type Survey } from "../plan.js";
import { derive } from "../syntax/derive.js";
import { instrument } from "../syntax/instrument.js";
import { pointAt, type Site, siteOf, topOf } from "../syntax/site.js";
import { isScript, parse, type Parsed, positionOf } from "../syntax/tree.js";

/** The one site in a mutant's own copy. */
export const CHANGE_SITE = 0;

/** Which code a scenario runs against. */
export type Variant =
  | { kind: "original" }
  /** A copy with one change made in its text. Attempts share it only while they give the same `copy`. */
  | { kind: "change"; mutation: Mutation; copy: string }
  /** A copy with a probe for every mutant, of which the one at `active` is switched on. */
  | { kind: "survey"; survey: Survey; active?: number };

const trees = new Map<string, Parsed>();
let change: { copy: string; overlay: Overlay } | undefined;
let surveyed: { key: string; overlay: Overlay; copies: Map<string, Overlay> } | undefined;

/** Each scenario has a survey of its own, or code that runs once, such as a cache's, would seem to be the first one's. */
export function overlayFor(root: string, variant: Variant, scenario: string): Overlay | undefined {
  if (variant.kind === "original") return undefined;
  if (variant.kind === "change") {
    if (change?.copy !== variant.copy) change = { copy: variant.copy, overlay: changedBy(root, variant.mutation) };
    return change.overlay;
  }
  const key = JSON.stringify(variant.survey);
  if (surveyed?.key !== key) surveyed = { key, overlay: surveyOf(root, variant.survey), copies: new Map() };
  const { overlay, copies } = surveyed;
  return copies.get(scenario) ?? copies.set(scenario, { ...overlay }).get(scenario);
}

/** Forgets the copies made so far, since a mutant has left its mark in one. */
export function discardCopies(): void {
  surveyed?.copies.clear();
}

function treeOf(root: string, file: string): Parsed {
  const text = readSource(root, file);
  if (trees.get(file)?.text !== text) trees.set(file, parse(file, text));
  return trees.get(file)!;
}

/** A file that is not a script that we can parse is data: to read it is to reach it. */
const isData = (root: string, file: string): boolean => !isScript(file) || treeOf(root, file).error !== undefined;

function changedBy(root: string, mutation: Mutation): Overlay {
  const { file } = mutation;
  const path = join(root, file);
  const text = applyMutation(readSource(root, file), mutation);
  if (/\.json$/i.test(file)) checkJson(file, text);
  if (isData(root, file)) return { sources: { [path]: text }, sitesByFile: { [path]: [CHANGE_SITE] } };
  const changed = parse(file, text);
  const { error } = changed;
  if (error) throw new BadInput(`syntax error at ${file}:${positionOf(text, error.offset).line}: ${error.message}`);
  return { sources: { [path]: instrument(changed, [[CHANGE_SITE, siteOf(treeOf(root, file), changed).after]]) } };
}

function checkJson(file: string, text: string): void {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new BadInput(`syntax error in ${file}: ${messageOf(error)}`);
  }
}

function surveyOf(root: string, { written, generate, operators }: Survey): Overlay {
  const sitesOf = new Map<string, [number, Site][]>();
  let next = FIRST_SITE;
  const add = (file: string, site: Site): unknown =>
    (sitesOf.get(file) ?? sitesOf.set(file, []).get(file)!).push([next++, site]);
  for (const mutation of written) add(mutation.file, writtenSite(root, mutation));
  for (const file of generate) for (const { site } of derive(treeOf(root, file), operators)) add(file, site);

  const overlay: Required<Overlay> = { sources: {}, sitesByFile: {} };
  for (const [file, sites] of sitesOf) {
    const path = join(root, file);
    if (isData(root, file)) overlay.sitesByFile[path] = sites.map(([id]) => id);
    overlay.sources[path] = isData(root, file) ? readSource(root, file) : instrument(treeOf(root, file), sites);
  }
  return overlay;
}

function writtenSite(root: string, mutation: Mutation): Site {
  if (isData(root, mutation.file)) return pointAt(0);
  const before = treeOf(root, mutation.file);
  const after = parse(mutation.file, applyMutation(before.text, mutation));
  // A change that breaks the syntax matters to whatever loads the file.
  return after.error ? pointAt(topOf(before)) : siteOf(before, after).before;
}
