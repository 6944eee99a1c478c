/** Turns a catalogue into the list of its mutants, as plain data. It reads files, and runs none. */
import { dirname, join, relative, resolve, sep } from "node:path";
import { BadInput, isBadInput, type Mutation } from "#evidence";
import { findFiles, normalText, placesOf, readSource, trustedPath, type Wanted } from "#project";
import type { CatalogueDefinition, Equivalent, Mutant } from "./catalogue.js";
import { derive } from "./syntax/derive.js";
import type { OperatorName } from "./syntax/operators.js";
import { isScript, parse, positionOf } from "./syntax/tree.js";

export type Listing = Omit<Required<CatalogueDefinition>, "scenarios">;

export interface Planned {
  mutation: Mutation;
  /** `undefined` for one that was written by hand. */
  operator?: OperatorName;
  /** The offset of `find` in the file's normal text. */
  start?: number;
  killedBy?: string | undefined;
  equivalent?: string | undefined;
  /** Why it does not fit today's code. */
  stale?: string;
  /** The number of its probe in the survey. */
  site?: number;
  /** Whether the survey's copy can also switch it on. */
  isSwitch?: boolean;
}

/** All that a worker needs to make one instrumented copy of the project, with a probe for each mutant. */
export interface Survey {
  written: Mutation[];
  generate: string[];
  operators: readonly OperatorName[];
}

/** Sites are numbered from here: first the written mutants, then the derived ones, file by file. */
export const FIRST_SITE = 1;

const SOURCE_FILES: Wanted = {
  what: "JavaScript or TypeScript source",
  matches: (name) => isScript(name) && !/\.(?:d|test|spec|scenario|catalogue)\.\w+$/i.test(name),
};

/** `file` is the catalogue's, within the project. */
export function planMutants(root: string, file: string, listing: Listing): { mutants: Planned[]; survey: Survey } {
  const folder = join(root, dirname(file));
  const pathOf = (path: string): string => relative(root, resolve(folder, path)).replaceAll(sep, "/");
  const locate = ({ file: path, find }: Mutant | Equivalent): Located => locateIn(root, pathOf(path), find);

  const written = listing.mutants.map((mutant): Planned => {
    const { name, find, replace, killedBy, equivalent } = mutant;
    const { file: path, ...place } = locate(mutant);
    return { mutation: { name, file: path, find, replace }, killedBy, equivalent, ...place };
  });
  const given = listing.generate.map((path) => relative(".", resolve(folder, path)) || ".");
  const generate = findFiles(given, SOURCE_FILES).map((path) => trustedPath(root, resolve(path), file));
  const derived = generate.flatMap((path) => deriveFrom(root, path, listing.operators));
  const staleMarks = listing.equivalent.flatMap((mark) => applyMark(mark, locate(mark), derived));
  if (written.length + derived.length === 0)
    throw new BadInput(`${file}: no mutant can be derived from ${generate.join(", ")}`);

  const fitting = written.filter(({ stale }) => stale === undefined);
  [...fitting, ...derived].forEach((mutant, at) => (mutant.site = FIRST_SITE + at));
  const survey = { written: fitting.map(({ mutation }) => mutation), generate, operators: listing.operators };
  return { mutants: [...written, ...derived, ...staleMarks], survey };
}

type Located = { file: string } & Pick<Planned, "start" | "stale">;

function locateIn(root: string, path: string, find: string): Located {
  try {
    const file = trustedPath(root, path, "the catalogue");
    const text = readSource(root, file);
    const places = placesOf(text, find);
    if (places.length === 1) return { file, start: places[0] };
    if (places.length === 0) return { file, stale: `its text is not in ${file}` };
    const lines = places.slice(0, 5).map((place) => positionOf(text, place).line);
    const more = places.length > lines.length ? ", …" : "";
    return {
      file,
      stale: `its text stands in ${places.length} places in ${file}, at lines ${lines.join(", ")}${more}`,
    };
  } catch (error) {
    if (!isBadInput(error)) throw error;
    return { file: path, stale: error.message };
  }
}

function deriveFrom(root: string, file: string, operators: readonly OperatorName[]): Planned[] {
  if (!isScript(file)) throw new BadInput(`${file}: mutants can be derived only from JavaScript and TypeScript`);
  const parsed = parse(file, readSource(root, file));
  const { text, error } = parsed;
  const placeOf = (offset: number): string => [file, ...Object.values(positionOf(text, offset))].join(":");
  if (error) throw new BadInput(`${placeOf(error.offset)}: syntax error: ${error.message}`);

  const places = new Map<string, number[]>();
  return derive(parsed, operators).map(({ operator, start, end, replace, site }) => {
    const find = text.slice(start, end);
    const name = `${placeOf(start)} ${operator}: ${brief(find)} → ${brief(replace)}`;
    const all = places.get(find) ?? places.set(find, placesOf(text, find)).get(find)!;
    const mutation = { name, file, find, replace, ...(all.length > 1 && { occurrence: all.indexOf(start) }) };
    return { mutation, operator, start, isSwitch: site.alternative !== undefined };
  });
}

function brief(code: string): string {
  const letters = [...code.trim().replace(/\s+/g, " ")];
  return letters.length > 40 ? `${letters.slice(0, 39).join("")}…` : letters.join("");
}

/** Gives the mark's reason to the mutants that it covers. A mark that covers none comes back as a stale mutant. */
function applyMark(
  { find, operator, replace, reason }: Equivalent,
  { file, start, stale }: Located,
  derived: Planned[],
): Planned[] {
  const end = start! + normalText(find).length;
  const covered = derived.filter(
    (each) =>
      each.mutation.file === file &&
      each.start! >= start! &&
      each.start! + each.mutation.find.length <= end &&
      (operator ?? each.operator) === each.operator &&
      (replace === undefined || normalText(replace).trim() === each.mutation.replace.trim()),
  );
  for (const each of covered) each.equivalent ??= reason;
  if (covered.length > 0) return [];
  const mutation = { name: `the equivalent mark on ${brief(find)}`, file, find, replace: replace ?? "" };
  return [{ mutation, stale: stale ?? "it covers no derived mutant" }];
}
