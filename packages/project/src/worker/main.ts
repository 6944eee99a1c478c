/** The process in which users' code runs. It does one job at a time, and answers even if that code spins or exits. */
import { closeSync, writeSync } from "node:fs";
import inspector from "node:inspector";
import { Socket } from "node:net";
import { Worker as Thread } from "node:worker_threads";
import { type IncidentName, isBadInput } from "#evidence";
import { type Host, onEventLoopEmpty, Session } from "#runner";
import { Loader } from "../modules/loader.js";
import type { Job, Workplace } from "./job.js";
import { Journals } from "./journal.js";
import type { Watch } from "./watchdog.js";
import { Wear } from "./wear.js";
import { FD, frame, killGroup, onFrames, type Reply, type Request } from "./wire.js";

const DISPOSE_MS = 20_000;
const RESCUE = "inquest.rescue";

// Users' code may hand these on to a thread, which refuses the first, the size of V8's pool.
process.execArgv.shift();

const [root, number] = process.argv.slice(2) as [string, string];
const requests = new Socket({ fd: FD.toWorker, writable: false });
const shared = new Int32Array(new SharedArrayBuffer(8));
const isDebugged = inspector.url() !== undefined;
const groups = new Set<number>();
type Jobs = Record<string, Job<unknown, unknown>>;
/** Even a module that is loaded costs a trip to the hooks' thread to import. */
const jobModules: Record<string, Jobs> = {};
let doing = "its job";
let journals: Journals | undefined;
let working: Promise<void> = Promise.resolve();

const watch: Watch = { shared, rescue: `globalThis[Symbol.for("${RESCUE}")]()` };
new Thread(new URL("./watchdog.js", import.meta.url), { workerData: watch, execArgv: [] }).unref();
const loader = new Loader(root);
const wear = new Wear();

function send(reply: Reply): void {
  const bytes = frame(reply);
  try {
    for (let done = 0; done < bytes.length;) done += writeSync(FD.fromWorker, bytes, done);
  } catch {
    // The supervisor has gone, and the end of the requests will say so.
  }
}

function allow(milliseconds: number, what = "a run or its claims"): void {
  if (isDebugged) return;
  doing = what;
  Atomics.store(shared, 1, Math.min(Math.ceil(milliseconds), 2 ** 31 - 1));
  Atomics.add(shared, 0, 1);
}

const host: Host = {
  root,
  worker: Number(number),
  isDebugged,
  allow,
  importFresh: (specifier, from, run) => loader.importFresh(specifier, from, run),
  journal: (start) => journals?.begin(start),
  onIdle(callback) {
    requests.unref();
    const cancel = onEventLoopEmpty(callback);
    return () => {
      requests.ref();
      cancel();
    };
  },
  ownProcessGroup(pid) {
    groups.add(pid);
    send({ type: "group", pid, isGone: false });
    return () => {
      if (groups.delete(pid)) send({ type: "group", pid, isGone: true });
    };
  },
};

function openSession(): Session {
  try {
    return new Session(host);
  } catch (error) {
    if (!isBadInput(error)) throw error;
    send({ type: "bad-input", message: error.message });
    process.exit(0);
  }
}

const session = openSession();

const workplace: Workplace = {
  root,
  session,
  loader,
  allow,
  journalTo(folder, header) {
    journals = new Journals(folder, header, { send, interrupt: () => session.interrupt() });
  },
};

const done = (value: unknown, worn: boolean): Reply => ({
  type: "done",
  value,
  worn,
  emptied: journals?.handOver() ?? [],
});

function replyTo(thrown: unknown): Reply {
  const error = journals?.trouble ?? thrown;
  if (isBadInput(error)) return { type: "bad-input", message: error.message };
  return { type: "defect", message: String((error as Error).stack ?? error) };
}

async function perform({ module, name, argument }: Request & { type: "job" }): Promise<void> {
  let reply: Reply;
  try {
    const job = (jobModules[module] ??= (await import(module)) as Jobs)[name]!;
    const value = await job.run(workplace, argument);
    allow(0);
    reply = done(value, session.isSpoilt || wear.isWorn(loader.copies));
  } catch (error) {
    if (isBadInput(error) && !journals?.trouble) journals?.discard();
    reply = replyTo(error);
  }
  allow(0);
  send(reply);
  journals = session.whenAbandoned = undefined;
}

/** Ends this process with all that it started. Signals, unlike `exit`, run none of the user's handlers. */
function die(): void {
  loader.close();
  // After a rescue, Node would print that it waits for a debugger.
  closeSync(2);
  for (const pid of [...groups, process.pid]) killGroup(pid);
  process.kill(process.pid, "SIGKILL");
}

function giveUp(name: IncidentName, inRun: string, outsideRun: string): void {
  let reply: Reply;
  try {
    const message = `${doing} ${outsideRun}`;
    const value = session.abandon(name, inRun);
    reply = value === undefined ? { type: "lost", message } : done(value, true);
  } catch (error) {
    reply = replyTo(error);
  }
  try {
    session.cleanUpNow();
    send(reply);
  } finally {
    die();
  }
}

const giveUpAtExit = (code: number): void =>
  giveUp("exited", `called process.exit(${code})`, `called process.exit(${code})`);
process.on("exit", giveUpAtExit);
Reflect.set(globalThis, Symbol.for(RESCUE), () => {
  const limit = `${Atomics.load(shared, 1)} ms`;
  giveUp("timeout", `did not yield, and the run did not end within ${limit}`, `did not end within ${limit}`);
});

onFrames<Request>(requests, (request) => {
  if (request.type === "interrupt") session.interrupt();
  else working = perform(request);
});

// The supervisor is done with this worker, or has died.
requests.on("error", () => undefined);
requests.on("close", async () => {
  const alive = setInterval(() => undefined, DISPOSE_MS);
  if (journals) journals.isOrphaned = true;
  session.interrupt();
  await working;
  allow(DISPOSE_MS, "disposing of shared resources");
  for (const trouble of await session.resources.dispose()) console.error(`warning: ${trouble}`);
  clearInterval(alive);
  // An orderly exit lets coverage and profiles be written. The supervisor kills what is left.
  process.off("exit", giveUpAtExit);
  loader.close();
  for (const pid of groups) killGroup(pid);
  // Else Node would wait for the debugger to leave.
  if (isDebugged) inspector.close();
  process.exit(0);
});
