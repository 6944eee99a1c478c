/**
 * What the four stand-ins share. Each shows a turn under way in its provider's wire format, and then passes on each
 * JSON line of its standard input as an event.
 *
 * STAND_IN_ON_TERM  `ignore`, or the code to exit with soon after SIGTERM
 * STAND_IN_READY    a file to make once that trap is installed
 */
import { renameSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const LIFETIME_MS = 120_000;

export const flag = (name) => (process.argv.includes(name) ? process.argv[process.argv.indexOf(name) + 1] : undefined);

export async function standIn(emit, firstEvent) {
  const { STAND_IN_ON_TERM: onTerm, STAND_IN_READY: ready } = process.env;
  // It stays up with no input, but not for ever, in case its test was killed.
  setTimeout(() => process.exit(1), LIFETIME_MS);
  await emit(firstEvent);
  if (onTerm === "ignore") process.on("SIGTERM", () => undefined);
  else if (onTerm) process.on("SIGTERM", () => setTimeout(() => process.exit(Number(onTerm)), 20));
  if (ready) {
    // Whoever sees the marker reads the pid in it at once, so it must never be seen empty.
    writeFileSync(`${ready}.tmp`, `${process.pid}\n`);
    renameSync(`${ready}.tmp`, ready);
  }
  for await (const line of createInterface({ input: process.stdin })) await emit(JSON.parse(line));
}
