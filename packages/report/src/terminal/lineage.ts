import type { Ancestor } from "#evidence";
import { absenceOf } from "../ancestry.js";
import { oneLine } from "../printable.js";
import type { Paint } from "./style.js";

/** One line for each ancestor, indented by generation. */
export const lineageLines = (ancestors: readonly Ancestor[], paint: Paint): string[] =>
  ancestors.map((ancestor) => {
    const { relation, digest, generation, path } = ancestor;
    const where = path === undefined ? `(${absenceOf(ancestor)})` : oneLine(path);
    return `${"  ".repeat(generation - 1)}${relation} ${paint("faint", oneLine(digest.slice(0, 12)))} ${where}`;
  });
