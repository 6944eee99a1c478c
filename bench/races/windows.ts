/** Races in which one actor's work falls into a window of another's. */
import { crowd, inTurn, mutex, type Race, Sink, Store } from "./race.js";

export const windows: Race[] = [
  {
    // A unique check and an insert, with two sign-up paths of different lengths before them.
    name: "double sign-up",
    build({ control }, repaired) {
      const users = control("users", new Store<string>());
      const provider = control("provider", new Sink());
      let created = 0;
      async function signUp(how: string, handshakes: number): Promise<void> {
        await inTurn(handshakes, (at) => provider.send(`${how} ${at}`));
        if (await users.get("ann")) return;
        if (!repaired) await users.set("ann", how);
        else if (!(await users.swap("ann", undefined, how))) return;
        created++;
      }
      return { actors: { form: () => signUp("form", 1), sso: () => signUp("sso", 8) }, holds: () => created === 1 };
    },
  },
  {
    // Cache-aside: a slow reader fills the cache with the old row after the writer has invalidated it.
    name: "stale cache fill",
    build({ control }, repaired) {
      const db = control("db", new Store({ price: 1 }));
      const cache = control("cache", new Store());
      const audit = control("audit", new Sink());
      const lock = mutex(repaired);
      async function read(): Promise<void> {
        if ((await cache.get("price")) === undefined) await cache.set("price", (await db.get("price"))!);
      }
      async function write(): Promise<void> {
        await db.set("price", 2);
        await inTurn(3, (at) => audit.send(at));
        await cache.delete("price");
      }
      return {
        actors: { reader: () => lock(read), writer: () => lock(write) },
        holds: () => cache.data.get("price") !== 1,
      };
    },
  },
  {
    // Session middleware saves at the end of a request what it loaded at the start, and so undoes a log-out.
    name: "session comes back",
    build({ control }, repaired) {
      const sessions = control("sessions", new Store({ sid: 1 }));
      const tokens = control("tokens", new Store());
      async function request(): Promise<void> {
        const session = await sessions.get("sid");
        if (session === undefined) return;
        await (repaired ? sessions.swap("sid", session, session + 1) : sessions.set("sid", session + 1));
      }
      async function logOut(): Promise<void> {
        await sessions.get("sid");
        await inTurn(5, (at) => tokens.delete(`device ${at}`));
        await sessions.delete("sid");
      }
      return { actors: { request, logOut }, holds: () => !sessions.data.has("sid") };
    },
  },
  {
    // A report reads two accounts in the middle of a transfer that comes late in a batch.
    name: "torn read",
    build({ control }, repaired) {
      const db = control("db", new Store({ a: 50, b: 50 }));
      const lock = mutex(repaired);
      let total = 0;
      async function batch(): Promise<void> {
        await inTurn(6, (at) => db.set(`fee ${at}`, 1));
        await lock(async () => {
          await db.set("a", 40);
          await db.set("b", 60);
        });
      }
      const report = (): Promise<number> => lock(async () => (total = (await db.get("a"))! + (await db.get("b"))!));
      return { actors: { batch, report }, holds: () => total === 100 };
    },
  },
  {
    // A write that nobody awaited is still on its way when shutdown, many steps later, closes the connection.
    name: "write after close",
    build({ control }, repaired) {
      const state = { isOpen: true, lost: 0 };
      const connection = control("connection", {
        write: async (_line: string) => void (state.isOpen || state.lost++),
        close: async () => void (state.isOpen = false),
      });
      const hooks = control("hooks", new Sink());
      async function main(): Promise<void> {
        const written = connection.write("bye");
        await inTurn(10, (at) => hooks.send(at));
        if (repaired) await written;
        await connection.close();
        await written;
      }
      return { actors: { main }, holds: () => state.lost === 0 };
    },
  },
  {
    // Search as you type: the answer to the first query arrives after the answer to the last.
    name: "stale response",
    build({ control }, repaired) {
      const api = control("api", { suggest: async (text: string) => text });
      const keyboard = control("keyboard", new Sink());
      let [shown, latest] = ["", ""];
      async function user(): Promise<void> {
        const pending: Promise<unknown>[] = [];
        for (const text of ["ca", "cart"]) {
          await inTurn(4, (at) => keyboard.send(at));
          latest = text;
          pending.push(api.suggest(text).then((answer) => (!repaired || latest === text) && (shown = answer)));
        }
        await Promise.all(pending);
      }
      return { actors: { user }, holds: () => shown === "cart" };
    },
  },
  {
    // One actor's `Promise.all` uploads files of different sizes, and each adds itself to a manifest.
    name: "parallel uploads",
    build({ control }, repaired) {
      const bucket = control("bucket", new Sink());
      const db = control("db", new Store<string[]>({ manifest: [] }));
      const lock = mutex(repaired);
      async function upload(file: string, parts: number): Promise<void> {
        await inTurn(parts, (at) => bucket.send(`${file} ${at}`));
        await lock(async () => db.set("manifest", [...(await db.get("manifest"))!, file]));
      }
      return {
        actors: { client: () => Promise.all([upload("icon", 1), upload("video", 9)]) },
        holds: () => db.data.get("manifest")!.length === 2,
      };
    },
  },
  {
    // A profile edit writes back the whole document and undoes a ban, among ten requests for other users.
    name: "overwrite in a crowd",
    build({ control }, repaired) {
      const db = control("db", new Store<object>({ eve: {} }));
      const mail = control("mail", new Sink());
      const lock = mutex(repaired);
      const update = async (user: string, change: object): Promise<void> =>
        db.set(user, { ...(await db.get(user)), ...change });
      async function ban(): Promise<void> {
        await inTurn(5, (at) => mail.send(`moderator ${at}`));
        await lock(() => update("eve", { banned: true }));
      }
      return {
        actors: {
          ...crowd("other", 10, (at) => inTurn(2, (visit) => update(`user ${at}`, { visit }))),
          edit: () => lock(() => update("eve", { bio: "hi" })),
          ban,
        },
        holds: () => "banned" in db.data.get("eve")!,
      };
    },
  },
  {
    // A limit of three is checked and then counted. The invariant is lenient: it breaks only if all six get in.
    name: "limit overrun",
    build({ control }, repaired) {
      const slots = control("slots", new Store());
      const auth = control("auth", new Sink());
      const lock = mutex(repaired);
      async function enter(at: number): Promise<void> {
        await inTurn(at, () => auth.send(at));
        await lock(async () => (await slots.keys()).length < 3 && slots.set(`slot ${at}`, 1));
      }
      return { actors: crowd("client", 6, enter), holds: () => slots.data.size <= 5 };
    },
  },
  {
    // A lazy singleton sets its flag before it is ready; a second caller, after its own start-up, trusts the flag.
    name: "half-made singleton",
    build({ control }, repaired) {
      const driver = control("driver", { connect: async () => ({ isOpen: true }) });
      const config = control("config", new Store());
      let connecting: Promise<unknown> | undefined;
      let client: unknown;
      let misses = 0;
      async function use(settings: number): Promise<void> {
        await inTurn(settings, (at) => config.get(`setting ${at}`));
        if (!connecting) await (connecting = driver.connect().then((made) => (client = made)));
        else if (repaired) await connecting;
        if (!client) misses++;
      }
      return { actors: { web: () => use(1), cron: () => use(7) }, holds: () => misses === 0 };
    },
  },
];
