/** The wrapper, stopped with real signals, around a stand-in for each provider. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { always, type Claim, claim, observations, scenario, type Scenario, type World } from "inquest";
import { scratch } from "inquest/files";
import type { Exit } from "inquest/process";
import { inWords, MINUTE, SECOND } from "../simulation/machine.js";
import { node, SEAT_COMMAND, standIn } from "../simulation/programs.js";
import { localHost } from "../src/local-host.js";
import { pause } from "../src/pause.js";
import { type Harness, HARNESSES } from "../src/record/format.js";
import { readSeat } from "../src/record/read.js";

/** `NO_READY_MARKER=1` takes the marker away, to show that the proof then has no verdict. */
const MARKED = !process.env.NO_READY_MARKER;
const TIMEOUT_MS = MARKED ? 30 * SECOND : 2 * SECOND;

interface Teardown {
  harness: Harness;
  /** The provider had installed its trap, and its seat read `active`, before the stop. */
  ready: boolean;
  wrapper: Exit;
  reads: string;
  providerLives: boolean;
}

/** What the stand-in does on SIGTERM. With none, the command names no program. */
type Trap = "ignore" | "3" | undefined;

async function tearDown(world: World, harness: Harness, trap: Trap): Promise<Teardown> {
  const folder = scratch(world, `${harness}'s folder`);
  const seat = { host: localHost(), folder: join(folder, "seat") };
  const marker = join(folder, "ready");
  const read = async (): Promise<string> => inWords(await readSeat(seat));
  const grace = trap === "ignore" ? 200 : MINUTE;
  const flags = ["--seat", seat.folder, "--harness", harness, "--grace", `${grace}`];
  const provider = trap ? standIn(harness) : join(folder, harness);
  const wrapper = node(world, harness, [SEAT_COMMAND, "wrap", ...flags, "--", provider], {
    STAND_IN_ON_TERM: trap,
    STAND_IN_READY: MARKED ? marker : undefined,
    STAND_IN_HOOK: JSON.stringify([process.execPath, SEAT_COMMAND, "hook", "--seat", seat.folder]),
  });

  let pid = 0;
  if (trap) {
    const check = async (): Promise<boolean> => (await read()) === "active";
    await wrapper.ready({ file: marker, check, timeout: TIMEOUT_MS }).then(
      () => (pid = Number(readFileSync(marker, "utf8"))),
      (error: Error) => world.observe("not ready", error.message),
    );
    // To the wrapper alone: passing it on to the provider is part of the job.
    if (wrapper.running) process.kill(wrapper.pid, "SIGTERM");
  }
  const exit = await wrapper.exited();
  // A signal takes a moment to end a process.
  const lives = async (): Promise<boolean> => pid > 0 && (await seat.host.mayBeAlive(pid));
  for (const end = Date.now() + TIMEOUT_MS; Date.now() < end && (await lives());) await pause(10);
  return { harness, ready: pid > 0, wrapper: exit, reads: await read(), providerLives: await lives() };
}

const teardowns = observations<Teardown>("teardown");

/** Without the facts that `doubt` asks for, the path under proof may never have run, so there is no verdict. */
const proof = (holds: (teardown: Teardown) => boolean, doubt: (teardown: Teardown) => string | undefined): Claim =>
  claim(teardowns, (all) => {
    const broken = all.filter(({ value }) => !doubt(value) && !holds(value));
    if (broken.length > 0) return { holds: false, cites: broken };
    const doubted = all.find(({ value }) => doubt(value));
    if (doubted) return { inconclusive: "not-exercised", message: doubt(doubted.value), cites: [doubted] };
    return all.length === HARNESSES.length || { inconclusive: "not-exercised", message: "a harness gave no result" };
  });

const unready = ({ ready, harness }: Teardown): string | undefined =>
  ready ? undefined : `${harness} was stopped before it was known to be at work with its trap installed`;

const unescalated = (teardown: Teardown): string | undefined =>
  unready(teardown) ??
  (teardown.wrapper.signal === "SIGKILL" ? undefined : `${teardown.harness}'s wrapper did not die of SIGKILL`);

const matrix = (name: string, trap: Trap, claims: Record<string, Claim>): Scenario =>
  scenario({
    name,
    time: "real",
    timeout: 2 * MINUTE,
    setup: (world: World) => world,
    actors: Object.fromEntries(
      HARNESSES.map((harness) => [
        harness,
        async ({ system }: { system: World }) => system.observe("teardown", await tearDown(system, harness, trap)),
      ]),
    ),
    claims,
  });

export const stubborn = matrix("teardown of a provider that ignores SIGTERM", "ignore", {
  "the record says signal 9, though the wrapper died of it": proof(
    ({ reads }) => reads === "ended signal 9",
    unescalated,
  ),
  "the provider is gone": proof(({ providerLives }) => !providerLives, unescalated),
});

export const obliging = matrix("teardown of a provider that exits in the grace period", "3", {
  "the record and the wrapper end with the real exit": proof(
    ({ reads, wrapper }) => reads === "ended exit 3" && wrapper.code === 3,
    unready,
  ),
});

export const missing = matrix("teardown of a provider that cannot be spawned", undefined, {
  "the placeholder gives way to a terminal record": always(
    teardowns,
    ({ value }) => value.reads === "ended exit 127" && value.wrapper.code === 127,
  ),
});
