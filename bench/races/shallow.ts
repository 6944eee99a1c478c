/** Races that a uniform pick finds at once. A cleverer strategy must not be much worse at them. */
import { crowd, mutex, type Race, Store } from "./race.js";

export const shallow: Race[] = [
  {
    // Two requests read a counter, and each writes back one more.
    name: "lost update",
    build({ control }, repaired) {
      const db = control("db", new Store({ views: 0 }));
      const lock = mutex(repaired);
      const view = (): Promise<void> => lock(async () => db.set("views", (await db.get("views"))! + 1));
      return { actors: crowd("visitor", 2, view), holds: () => db.data.get("views") === 2 };
    },
  },
  {
    // A download assumes that the clean-up, which started with it, has not yet removed its file.
    name: "read after delete",
    build({ control }, repaired) {
      const files = control("files", new Store({ export: 1 }));
      const lock = mutex(repaired);
      let [found, isExpired] = [false, false];
      return {
        actors: {
          download: () => lock(async () => (found = isExpired || !!(await files.get("export")))),
          cleanUp: () => lock(() => files.delete("export").then(() => (isExpired = true))),
        },
        holds: () => found,
      };
    },
  },
  {
    // An index entry is written before its row, and a reader follows it.
    name: "dangling index",
    build({ control }, repaired) {
      const db = control("db", new Store());
      let isDangling = false;
      async function writer(): Promise<void> {
        for (const key of repaired ? ["row", "index"] : ["index", "row"]) await db.set(key, 1);
      }
      const reader = async (): Promise<boolean> => (isDangling = !!(await db.get("index")) && !(await db.get("row")));
      return { actors: { writer, reader }, holds: () => !isDangling };
    },
  },
];
