/** The life of one launch: claim, spawn, stop and exit record, in the order that keeps the record true. */
import { basename } from "node:path";
import { pause } from "../pause.js";
import { Publisher } from "../producers/publisher.js";
import type { Harness } from "../record/format.js";
import type { Owner } from "../record/next.js";
import { pidFile } from "../record/probe.js";
import { claim, publish } from "../record/write.js";
import { codeOf, messageOf, type Seat } from "../seat.js";

const SIGKILL = 9;
const ATTEMPTS = 3;
const TOKEN_PREFIX = "launch-";

export type Exit = { code: number } | { signal: number };

export interface Provider {
  exited: Promise<Exit>;
  /** Publishes what the provider does, until the signal aborts. */
  observe(publisher: Publisher, signal: AbortSignal): Promise<void>;
  /** SIGTERM to its process group. */
  terminate(): void;
  /** SIGKILL to its process group and to the wrapper, so nothing after it runs. */
  killAll(): void;
}

export interface Launch {
  harness: Harness;
  graceMs: number;
  /** Unique to this launch, and fit for a file name. */
  id: string;
  /** The wrapper's own. */
  pid: number;
  /** Installs the handler of the signals that ask for a stop. */
  onStop(handler: (signal: number) => void): void;
  /** Throws to refuse the launch before it has touched the seat. */
  admit?(): Promise<void>;
  spawn(owner: Owner): Promise<Provider>;
}

/** Runs a provider in the seat, and returns how it ended. */
export async function supervise(seat: Seat, launch: Launch): Promise<Exit> {
  let stoppedBy: number | undefined;
  const stop = new AbortController();
  const requestStop = (signal: number): void => {
    stoppedBy ??= signal;
    stop.abort();
  };
  launch.onStop(requestStop);
  await launch.admit?.();

  const owner = await takeSeat(seat, launch);
  if (stoppedBy !== undefined) return finish(seat, owner, { signal: stoppedBy }, "stopped-before-launch");
  let provider: Provider;
  try {
    provider = await launch.spawn(owner);
  } catch (error) {
    seat.host.warn(`the provider cannot be started: ${messageOf(error)}`);
    // The codes that a shell gives to a command that is missing, and to one that cannot be run.
    const exit = { code: codeOf(error) === "ENOENT" ? 127 : 126 };
    return finish(seat, owner, exit, "launch-error");
  }

  const exit = await observeUntilExit(seat, owner, provider, stop.signal, launch.graceMs);
  if (exit) return finish(seat, owner, exit);
  // The wrapper dies with the group, so it has to write first.
  const killed = await finish(seat, owner, { signal: SIGKILL });
  provider.killAll();
  return killed;
}

async function takeSeat(seat: Seat, { harness, id, pid }: Launch): Promise<Owner> {
  const { host, folder } = seat;
  const token = TOKEN_PREFIX + id;
  const owner = { agent: basename(folder), harness, token, ptySession: token };
  await retryOrWarn(seat, "the pid file cannot be written", async () => {
    await host.fs.mkdir(folder, { recursive: true });
    await host.fs.writeFile(pidFile(folder, token), `${pid}\n`);
  });
  const claimed = await retryOrWarn(seat, "the seat cannot be claimed", () => claim(seat, owner));
  const earlier = claimed?.previous?.incarnation;
  if (earlier?.startsWith(TOKEN_PREFIX) && earlier !== token && basename(earlier) === earlier) {
    await removePidFile(seat, earlier);
  }
  return { ...owner, seq: claimed?.seq };
}

/** Observes the provider until it exits, or gives `undefined` once it has outlived a stop's grace period. */
async function observeUntilExit(
  seat: Seat,
  owner: Owner,
  provider: Provider,
  stop: AbortSignal,
  graceMs: number,
): Promise<Exit | undefined> {
  const publisher = new Publisher(seat, owner);
  const over = new AbortController();
  provider.observe(publisher, over.signal).catch((error: unknown) => {
    if (!over.signal.aborted) seat.host.warn(`the provider can no longer be observed: ${messageOf(error)}`);
  });
  const outlived = async (): Promise<undefined> => {
    if (!stop.aborted) await new Promise((resolve) => stop.addEventListener("abort", resolve));
    if (over.signal.aborted) return;
    provider.terminate();
    await pause(graceMs, over.signal);
  };
  try {
    return await Promise.race([provider.exited, outlived()]);
  } finally {
    over.abort();
    publisher.close();
  }
}

async function finish(seat: Seat, owner: Owner, exit: Exit, reason?: string): Promise<Exit> {
  const words = "code" in exit ? `exit ${exit.code}` : `signal ${exit.signal}`;
  const end = (): Promise<string> => publish(seat, owner, { state: "ended", exit: words, reason });
  // If the exit cannot be written, the pid file stays, to prove to readers that the launch is dead.
  if (await retryOrWarn(seat, "the exit cannot be recorded", end)) await removePidFile(seat, owner.token);
  return exit;
}

const removePidFile = ({ host, folder }: Seat, token: string): Promise<void> =>
  host.fs.rm(pidFile(folder, token), { force: true }).catch(() => undefined);

/** Tries a few times, then warns: trouble with the record never stops a launch. */
async function retryOrWarn<T>(seat: Seat, failure: string, work: () => Promise<T>): Promise<T | undefined> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt === ATTEMPTS) return void seat.host.warn(`${failure}: ${messageOf(error)}`);
      await pause(50);
    }
  }
}
