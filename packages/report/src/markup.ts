import { printable } from "./printable.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** Text for XML or HTML, in an element or a quoted attribute. What XML cannot hold at all is written as `\uXXXX`. */
export const escapeMarkup = (text: string): string =>
  printable(text).replace(
    /[&<>"\ufffe\uffff]/g,
    (character) => ENTITIES[character] ?? `\\u${character.charCodeAt(0).toString(16)}`,
  );
