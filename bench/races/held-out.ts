/** Races that were not run while the rotation was chosen. Add to them; do not tune against them. */
import { crowd, inTurn, mutex, type Race, Sink, Store } from "./race.js";

export const heldOut: Race[] = [
  {
    // Two tabs redeem one single-use refresh token, one of them after loading a page's worth of assets.
    name: "token redeemed twice",
    build({ control }, repaired) {
      const state = { token: 1, isRevoked: false };
      const vault = control("vault", { current: async () => state.token });
      const issuer = control("issuer", {
        redeem: async (token: number) => void (token === state.token ? state.token++ : (state.isRevoked = true)),
      });
      const assets = control("assets", new Store());
      const lock = mutex(repaired);
      async function tab(files: number): Promise<void> {
        await inTurn(files, (at) => assets.get(`file ${at}`));
        await lock(async () => issuer.redeem(await vault.current()));
      }
      return { actors: { quick: () => tab(2), slow: () => tab(10) }, holds: () => !state.isRevoked };
    },
  },
  {
    // Write skew: each doctor sees the other on call, and both leave.
    name: "write skew",
    build({ control }, repaired) {
      const rota = control("rota", new Store({ ann: 1, bob: 1 }));
      const forms = control("forms", new Sink());
      const lock = mutex(repaired);
      async function leave(self: string, other: string, pages: number): Promise<void> {
        await inTurn(pages, (at) => forms.send(at));
        await lock(async () => (await rota.get(other)) && rota.delete(self));
        await forms.send("done");
      }
      return {
        actors: { ann: () => leave("ann", "bob", 0), bob: () => leave("bob", "ann", 6) },
        holds: () => rota.data.size > 0,
      };
    },
  },
  {
    // An in-memory memo is filled by a load that began before an invalidation, among readers of other keys.
    name: "memo outlives its row",
    build({ control }, repaired) {
      const db = control("db", new Store({ plan: 1 }));
      const memo = new Map<string, number | undefined>();
      let epoch = 0;
      async function load(key: string): Promise<void> {
        const began = epoch;
        const value = await db.get(key);
        if (!repaired || began === epoch) memo.set(key, value);
      }
      async function upgrade(): Promise<void> {
        await inTurn(5, (at) => db.set(`invoice ${at}`, 1));
        await db.set("plan", 2);
        epoch++;
        memo.delete("plan");
      }
      return {
        actors: { page: () => load("plan"), upgrade, ...crowd("other", 6, (at) => inTurn(3, () => load(`key ${at}`))) },
        holds: () => memo.get("plan") !== 1,
      };
    },
  },
  {
    // Progress is saved without waiting, and an early save lands after the last.
    name: "progress goes backwards",
    build({ control }, repaired) {
      const db = control("db", new Store<string>());
      const encoder = control("encoder", new Sink());
      const lock = mutex(repaired);
      async function job(): Promise<void> {
        await db.set("status", "queued");
        const started = lock(() => db.set("status", "running"));
        await inTurn(12, (frame) => encoder.send(frame));
        await Promise.all([started, lock(() => db.set("status", "done"))]);
      }
      return { actors: { job }, holds: () => db.data.get("status") === "done" };
    },
  },
  {
    // A backfill copies a row that a dual write then changes. The write must see the flag, and fall inside the copy.
    name: "backfill overwrites",
    build({ control }, repaired) {
      const flags = control("flags", new Store());
      const from = control("old", new Store({ a: 1, b: 1, c: 1, d: 1 }));
      const to = control("new", new Store());
      let wasDual = false;
      async function migrate(): Promise<void> {
        await flags.set("dual", 1);
        for (const key of await from.keys()) {
          const value = (await from.get(key))!;
          await (repaired ? to.swap(key, undefined, value) : to.set(key, value));
        }
      }
      async function write(): Promise<void> {
        wasDual = !!(await flags.get("dual"));
        await from.set("d", 2);
        if (wasDual) await to.set("d", 2);
      }
      return { actors: { migrate, write }, holds: () => !wasDual || to.data.get("d") === 2 };
    },
  },
  {
    // Two savers share one temporary name: one renames the file that the other has only begun.
    name: "shared temporary file",
    build({ control }, repaired) {
      const files = new Map<string, string>();
      let wasTorn = false;
      const disk = control("disk", {
        truncate: async (path: string) => void files.set(path, ""),
        append: async (path: string, text: string) => void files.set(path, (files.get(path) ?? "") + text),
        rename: async (path: string) => void (wasTorn ||= files.get(path) === ""),
      });
      const build = control("build", new Sink());
      async function save(name: string, steps: number): Promise<void> {
        const path = repaired ? `${name}.tmp` : "config.tmp";
        await inTurn(steps, (at) => build.send(at));
        await disk.truncate(path);
        await disk.append(path, name);
        await disk.rename(path);
      }
      return { actors: { editor: () => save("editor", 1), sync: () => save("sync", 7) }, holds: () => !wasTorn };
    },
  },
  {
    // A child is inserted under a parent that a cascade removes whole between the check and the insert.
    name: "orphan row",
    build({ control }, repaired) {
      const posts = control("posts", new Store({ post: 1 }));
      const comments = control("comments", new Store({ c1: 1, c2: 1, c3: 1 }));
      const spam = control("spam", new Sink());
      const lock = mutex(repaired);
      async function comment(): Promise<void> {
        await spam.send("text");
        await lock(async () => (await posts.get("post")) && comments.set("c4", 1));
      }
      async function remove(): Promise<void> {
        await inTurn(4, (at) => spam.send(at));
        await posts.delete("post");
        for (const key of await comments.keys()) await comments.delete(key);
      }
      return { actors: { comment, remove: () => lock(remove) }, holds: () => comments.data.size === 0 };
    },
  },
  {
    // The reply to the last of many charges is lost, and the retry has no idempotency key.
    name: "charged twice",
    build({ control }, repaired) {
      const charges: string[] = [];
      const gateway = control(
        "gateway",
        {
          quote: async (item: number) => item,
          charge: async (key: string) => void ((repaired && charges.includes(key)) || charges.push(key)),
        },
        true,
      );
      const twice = (call: () => Promise<unknown>): Promise<unknown> => call().catch(call);
      async function buyer(): Promise<void> {
        await inTurn(12, (item) => twice(() => gateway.quote(item)));
        await twice(() => gateway.charge("order"));
      }
      return { actors: { buyer }, holds: () => charges.length === 1 };
    },
  },
];
