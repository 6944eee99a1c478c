/** Wakeups for delivery. The record changes all day, and a watcher that woke for it would never rest. */
import { existsSync, type FSWatcher, readdirSync, watch } from "node:fs";
import { join, posix } from "node:path";
import { codeOf, messageOf, Refusal } from "./seat.js";

/** The second is where st2 keeps it. */
const INBOXES = ["inbox", "resources/inbox"];

const inInbox = (path: string): boolean => INBOXES.some((inbox) => path === inbox || path.startsWith(`${inbox}/`));

const wakes = (path: string): boolean => path === "status" || inInbox(path);

const leadsToInbox = (path: string): boolean => path === "resources" || inInbox(path);

export interface Watching {
  /** From now on no change is missed. */
  ready(): void;
  /** Gets the path, within the seat, of what changed. */
  wake(path: string): void;
  signal: AbortSignal;
}

/** Watches the seat's status and its inbox, which may come and go, until the signal aborts or the seat is lost. */
export function watchSeat(folder: string, { ready, wake, signal }: Watching): Promise<void> {
  const watchers = new Map<string, FSWatcher>();

  function drop(path: string): void {
    if (!watchers.has(path)) return;
    for (const [each, watcher] of watchers) {
      if (path !== "" && each !== path && !each.startsWith(`${path}/`)) continue;
      watcher.close();
      watchers.delete(each);
    }
  }

  return new Promise((resolve, reject) => {
    function fail(error: unknown): void {
      drop("");
      reject(new Refusal(`${folder} cannot be watched: ${messageOf(error)}`));
    }

    /** `isNew`: what the folder already holds came after the watch began, and nothing has told of it. */
    function add(path: string, isNew: boolean): void {
      try {
        // The slash makes anything but a folder fail, with ENOTDIR.
        const watcher = watch(join(folder, path, "/"), (kind, name) => changed(posix.join(path, name ?? ""), kind));
        watchers.set(path, watcher.on("error", fail));
        for (const entry of readdirSync(join(folder, path), { withFileTypes: true })) {
          const inner = posix.join(path, entry.name);
          if (isNew && wakes(inner)) wake(inner);
          if (leadsToInbox(inner) && (entry.isDirectory() || !inInbox(path))) add(inner, isNew);
        }
      } catch (error) {
        if (path === "" || !["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error) ?? "")) fail(error);
      }
    }

    function changed(path: string, kind: string): void {
      if (kind === "rename" && !existsSync(folder)) return fail("it has been removed");
      if (kind === "rename" && leadsToInbox(path)) {
        drop(path);
        add(path, true);
      }
      if (wakes(path)) wake(path);
    }

    add("", false);
    if (watchers.has("")) ready();
    signal.addEventListener("abort", () => resolve(drop("")));
  });
}
