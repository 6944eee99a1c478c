import { join } from "node:path";
import { BadInput, type Mutation, onFile } from "#evidence";
import { readFromDisk } from "./sources.js";

/** A source file's text as we compare it: with no BOM, and with one kind of line end. */
export const normalText = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/** A project file's normal text as the disk holds it, whatever overlay is in use. */
export const readSource = (root: string, path: string): string =>
  normalText(onFile(path, () => readFromDisk(join(root, path), "utf8")));

/** Every offset at which `find` stands in normal text. */
export function placesOf(text: string, find: string): number[] {
  const wanted = normalText(find);
  const places: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && wanted !== ""; at = text.indexOf(wanted, at + 1)) places.push(at);
  return places;
}

/** The text of a file with a change made. Throws if the change does not fit exactly one place. */
export function applyMutation(source: string, { name, file, find, replace, occurrence }: Mutation): string {
  const text = normalText(source);
  const places = placesOf(text, find);
  const at = occurrence === undefined && places.length > 1 ? undefined : places[occurrence ?? 0];
  if (at === undefined) {
    throw new BadInput(`${file}: the mutant "${name}" is stale: its text stands in ${places.length} places`);
  }
  return text.slice(0, at) + normalText(replace) + text.slice(at + normalText(find).length);
}
