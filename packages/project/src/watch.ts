/** Notices changes to a project's code. It polls: editors save by renaming, which a watcher of files loses track of. */
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isBadInput } from "#evidence";
import { findFiles } from "./find-files.js";

const CODE = /\.[cm]?[jt]sx?$|^[jt]sconfig.*\.json$/;
const LEAST_PAUSE_MS = 200;
/** A large project is looked over less often, so that watching takes a tenth of a core at most. */
const PAUSE_PER_SCAN = 10;

function stateOf(root: string): string {
  try {
    return findFiles([root], { what: "code", matches: (name) => CODE.test(name) })
      .map((file) => {
        const { mtimeMs, size } = statSync(file, { throwIfNoEntry: false }) ?? {};
        return `${file} ${mtimeMs} ${size}`;
      })
      .join("\n");
  } catch (error) {
    // There is no code yet, or a folder went while it was being read.
    if (isBadInput(error)) return "";
    throw error;
  }
}

/** Notes how the project's code stands now. The function that it returns waits until that has changed. */
export function changeFromNow(root: string): () => Promise<void> {
  const started = performance.now();
  const before = stateOf(root);
  const pause = Math.max(LEAST_PAUSE_MS, PAUSE_PER_SCAN * (performance.now() - started));
  return async () => {
    do await sleep(pause);
    while (stateOf(root) === before);
  };
}
