/** `inquest worker`: serves every caller on a Redis whose source this checkout has. */
import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Address } from "../address.js";
import { Checkout } from "../checkout.js";
import { briefly, Link } from "../link.js";
import { BEAT_MS, type Offer, OFFERS, PATIENCE_MS } from "../protocol.js";
import { CallerSession, type Shared } from "./caller-session.js";
import { SpareSlots } from "./spare-slots.js";
import { Semaphore } from "./semaphore.js";

export interface ServeOptions {
  address: Address;
  /** Of Inquest. Callers must have the same. */
  version: string;
  /** How many jobs to do at once. */
  jobs: number;
  onNotice(text: string): void;
}

export interface Service {
  /** Takes no more jobs, hands back those in hand, and waits for their clean-ups. */
  stop(): Promise<void>;
  /** Waits for no more clean-ups. */
  kill(): void;
}

/** Starts serving the project at `root`. It outlasts Redis going away, and goes on when Redis is back. */
export async function serve(root: string, { address, version, jobs, onNotice }: ServeOptions): Promise<Service> {
  const link = await Link.open(root, address);
  // Containers can share both a host name and a pid.
  const name = `${hostname()}:${process.pid}:${randomBytes(2).toString("hex")}`;
  const [checkout, spares] = [new Checkout(root, version), new SpareSlots(root, jobs)];
  const shared: Shared = { name, link, checkout, spares, semaphore: new Semaphore(jobs), onNotice };
  const sessions = new Map<string, CallerSession>();
  const ending = new Map<CallerSession, Promise<unknown>>();
  let isStopping = false;

  /** A call that is over is cleared here too: its caller may have been killed, or a last job may have left a key. */
  function end(call: string, isOver: boolean): void {
    const session = sessions.get(call);
    if (!session) return;
    sessions.delete(call);
    const ended = session.end().then(() => isOver && !sessions.has(call) && briefly(link.clear(call)));
    ending.set(
      session,
      ended.finally(() => {
        ending.delete(session);
        if (sessions.size + ending.size === 0) spares.refill();
      }),
    );
  }

  function hear(offer: Offer): void {
    const { call } = offer;
    if (isStopping || !/^[\da-f-]{36}$/.test(call)) return;
    if (!offer.source) return end(call, true);
    if (!sessions.has(call)) sessions.set(call, new CallerSession(shared, call));
    sessions.get(call)!.hear(offer);
  }

  function dropSilentCallers(): void {
    if (link.redis.status !== "ready") return;
    for (const [call, session] of sessions) {
      if (++session.silence * BEAT_MS <= PATIENCE_MS) continue;
      session.silence = 0;
      link.redis.exists(link.heartbeatOf(call)).then(
        (isAlive) => isAlive || end(call, true),
        () => undefined,
      );
    }
  }

  try {
    await link.subscribe(OFFERS, hear);
  } catch (error) {
    link.close();
    throw error;
  }
  const timer = setInterval(dropSilentCallers, BEAT_MS);
  spares.refill();
  reportOutages(link, onNotice);
  onNotice(`the worker ${name} is listening on ${link.shown}, for ${root}`);

  return {
    async stop() {
      isStopping = true;
      clearInterval(timer);
      for (const call of sessions.keys()) end(call, false);
      await Promise.all([spares.close(), ...ending.values()]);
      link.close();
    },
    kill() {
      for (const session of [...sessions.values(), ...ending.keys()]) session.kill();
    },
  };
}

function reportOutages(link: Link, onNotice: (text: string) => void): void {
  link.redis.once("reconnecting", () => {
    onNotice(`Redis at ${link.shown} has gone; trying again until it is back`);
    link.redis.once("ready", () => {
      onNotice("Redis is back");
      reportOutages(link, onNotice);
    });
  });
}
