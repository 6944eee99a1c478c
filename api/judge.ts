/** Read, judge and render from code. */
export { BadInput, isBadInput, onFile, sha256 } from "#evidence";
export { type History, readHistory, rolloutRun } from "#formats";
export { printable, shellWord } from "#report";
