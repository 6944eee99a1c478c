/**
 * The lists that `fc.commands` draws. fast-check shrinks one by what a run did to it: it drops the commands that did not
 * run, and always keeps the last that did. Our runs get copies, and a replay must shrink alike with no run at all. So
 * every command counts as run, and dropping a list's last command is a shrink of our own.
 */

/** fast-check's wrapper of a command. */
interface Command {
  hasRan: boolean;
}

const isCommand = (value: unknown): value is Command =>
  typeof value === "object" && value !== null && Object.hasOwn(value, "hasRan") && Object.hasOwn(value, "cmd");

/** The lists of commands within an input, that are not empty. */
export function commandListsIn(input: unknown): Command[][] {
  const lists: Command[][] = [];
  const seen = new Set([input]);
  for (const value of seen) {
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) continue;
    if (Array.isArray(value) && value.length > 0 && value.every(isCommand)) lists.push(value);
    else for (const { value: field } of Object.values(Object.getOwnPropertyDescriptors(value))) seen.add(field);
  }
  return lists;
}

export function markAsRun(lists: Command[][]): void {
  for (const command of lists.flat()) command.hasRan = true;
}
