/** Races that need several orderings at once, a fault, or a tie between timers. */
import { crowd, inTurn, mutex, type Race, Sink, Store } from "./race.js";

export const orderings: Race[] = [
  {
    // A consumer finds the queue empty, and subscribes only after the producer has notified nobody.
    name: "lost wake-up",
    build({ control }, repaired) {
      const queue = control("queue", new Store());
      const state = { isListening: false, handled: false };
      const bus = control("bus", {
        subscribe: async () => void (state.isListening = true),
        publish: async () => void (state.handled ||= state.isListening),
      });
      const render = control("render", new Sink());
      async function consumer(): Promise<void> {
        if (repaired) await bus.subscribe();
        if (await queue.get("job")) state.handled = true;
        else await bus.subscribe();
      }
      async function producer(): Promise<void> {
        await inTurn(4, (at) => render.send(at));
        await queue.set("job", 1);
        await bus.publish();
      }
      return { actors: { consumer, producer }, holds: () => state.handled };
    },
  },
  {
    // A collector lists blobs, then references. An upload's blob must be in the first list, its reference not in the
    // second.
    name: "collector takes a live blob",
    build({ control }, repaired) {
      const blobs = control("blobs", new Store());
      const references = control("references", new Store());
      const scanner = control("scanner", new Sink());
      async function upload(): Promise<void> {
        await inTurn(5, (at) => scanner.send(at));
        if (repaired) await references.set("photo", 1);
        await blobs.set("photo", 1);
        if (!repaired) await references.set("photo", 1);
      }
      async function collect(): Promise<void> {
        const all = await blobs.keys();
        await inTurn(2, (at) => scanner.send(`progress ${at}`));
        const live = await references.keys();
        for (const blob of all) if (!live.includes(blob)) await blobs.delete(blob);
      }
      return { actors: { upload, collect }, holds: () => blobs.data.has("photo") };
    },
  },
  {
    // A compare-and-swap on a value, not a version: the value goes from A to B and back between read and swap.
    name: "ABA",
    build({ control }, repaired) {
      const db = control("db", new Store<string>({ state: "draft", text: "first" }));
      const notify = control("notify", new Sink());
      let approved: string | undefined;
      async function reviewer(): Promise<void> {
        const state = await db.get("state");
        const text = await db.get("text");
        if (state!.startsWith("draft") && (await db.swap("state", state, "published"))) approved = text;
      }
      async function author(): Promise<void> {
        if (!(await db.swap("state", "draft", "editing"))) return;
        await db.set("text", "second");
        await inTurn(2, (at) => notify.send(at));
        await db.set("state", repaired ? "draft 2" : "draft");
      }
      return { actors: { reviewer, author }, holds: () => approved === undefined || approved === db.data.get("text") };
    },
  },
  {
    // A writer deletes the cached row before and after its write. The reader must miss after the first delete, read
    // before the write, and fill after the second.
    name: "double delete",
    build({ control }, repaired) {
      const db = control("db", new Store({ row: 1 }));
      const cache = control("cache", new Store({ row: 1 }));
      const audit = control("audit", new Sink());
      const lock = mutex(repaired);
      async function read(): Promise<void> {
        if ((await cache.get("row")) === undefined) await cache.set("row", (await db.get("row"))!);
      }
      async function write(): Promise<void> {
        await inTurn(2, (at) => audit.send(at));
        await cache.delete("row");
        await db.set("row", 2);
        await inTurn(2, (at) => audit.send(at));
        await cache.delete("row");
      }
      return {
        actors: { reader: () => lock(read), writer: () => lock(write) },
        holds: () => cache.data.get("row") !== 1,
      };
    },
  },
  {
    // A holder checks that a lock is its own, then deletes it. Between the two it is reaped and taken by a third.
    name: "unlocks another's lock",
    build({ control }, repaired) {
      const locks = control("locks", new Store<string>({ job: "old" }));
      const health = control("health", new Sink());
      let isTaken = false;
      async function old(): Promise<void> {
        if (repaired) await locks.swap("job", "old", "free");
        else if ((await locks.get("job")) === "old") await locks.set("job", "free");
      }
      async function reaper(): Promise<void> {
        await inTurn(3, (at) => health.send(at));
        await locks.swap("job", "old", "free");
      }
      async function next(): Promise<void> {
        await health.send("next");
        isTaken = await locks.swap("job", "free", "next");
      }
      return { actors: { old, reaper, next }, holds: () => !isTaken || locks.data.get("job") === "next" };
    },
  },
  {
    // A write's reply is lost, and its retry lands on top of a later writer's, who had seen the first.
    name: "retry undoes a later write",
    build({ control }, repaired) {
      const db = control("db", new Store<string>({ order: "new" }), true);
      const warehouse = control("warehouse", new Sink());
      let isShipped = false;
      const pay = (): Promise<unknown> => (repaired ? db.swap("order", "new", "paid") : db.set("order", "paid"));
      async function shipper(): Promise<void> {
        await inTurn(3, (at) => warehouse.send(at));
        isShipped = await db.swap("order", "paid", "shipped").catch(() => false);
      }
      return {
        actors: { payer: () => pay().catch(pay), shipper },
        holds: () => !isShipped || db.data.get("order") === "shipped",
      };
    },
  },
  {
    // An autosave and an idle clean-up are due together. The save checks, the clean-up runs whole, the save writes.
    name: "timers tie",
    build({ control, sleep }, repaired) {
      const files = control("files", new Store({ draft: 1, a: 1, b: 1, c: 1, d: 1 }));
      const lock = mutex(repaired);
      async function autosave(): Promise<void> {
        await sleep();
        await lock(async () => (await files.get("draft")) && files.set("draft", 2));
      }
      async function cleanUp(): Promise<void> {
        await sleep();
        await lock(async () => {
          for (const name of (await files.keys()).sort()) await files.delete(name);
        });
      }
      return { actors: { autosave, cleanUp }, holds: () => files.data.size === 0 };
    },
  },
  {
    // Ids are taken before commit. A follower reads by "id above the last seen", and skips one that commits late.
    name: "cursor skips a row",
    build({ control }, repaired) {
      let lastId = 0;
      const sequence = control("sequence", { next: async () => ++lastId });
      const rows = control("rows", new Store());
      const lock = mutex(repaired);
      const insert = (): Promise<void> => lock(async () => rows.set(String(await sequence.next()), 1));
      const seen = new Set<number>();
      let cursor = 0;
      async function follow(): Promise<void> {
        const fresh = (await rows.keys()).map(Number).filter((id) => id > cursor);
        for (const id of fresh) seen.add(id);
        cursor = Math.max(cursor, ...fresh);
      }
      return {
        actors: { ...crowd("writer", 2, insert), follower: () => inTurn(2, follow) },
        holds: () => seen.size === cursor,
      };
    },
  },
];
