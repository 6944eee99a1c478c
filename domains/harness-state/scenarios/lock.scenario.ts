/** The real lock, between real processes. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { always, claim, observations, scenario, type World } from "inquest";
import { scratch } from "inquest/files";
import type { Process } from "inquest/process";
import { MINUTE } from "../simulation/machine.js";
import { node, SEAT_COMMAND, standIn } from "../simulation/programs.js";

const LAUNCHES = 20;

/** A launch whose provider prints the sequence that it was given. */
const launch = (world: World, name: string, seat: string): Process =>
  node(world, name, [
    SEAT_COMMAND,
    "wrap",
    "--seat",
    seat,
    "--harness",
    "claude",
    "--",
    "printenv",
    "INQUEST_SEAT_SEQ",
  ]);

async function holdLock(world: World, seat: string): Promise<Process> {
  const holder = node(world, "holder", [standIn("lock-holder.ts"), seat]);
  await holder.ready({ line: "holding" });
  return holder;
}

/** Whether the process has a `flock` command that is asleep, which it is only while another has the lock. */
function waitsForLock({ pid }: Process): boolean {
  return readdirSync("/proc").some((entry) => {
    try {
      return readFileSync(`/proc/${entry}/stat`, "latin1").includes(` (flock) S ${pid} `);
    } catch {
      return false;
    }
  });
}

function stored(seat: string): { seq: number; exit?: string } {
  const { seq, exit } = JSON.parse(readFileSync(join(seat, "harness-state"), "utf8")) as ReturnType<typeof stored>;
  return { seq, exit };
}

const records = observations<ReturnType<typeof stored>>("record");

export const killedHolder = scenario({
  name: "a lock holder that is killed",
  time: "real",
  timeout: 2 * MINUTE,

  async setup(world) {
    const seat = scratch(world, "seat");
    return { world, seat, holder: await holdLock(world, seat) };
  },

  actors: {
    async operator({ system: { world, seat, holder }, observe }) {
      const wrapper = launch(world, "wrapper", seat);
      const hasClaimed = (): boolean => existsSync(join(seat, "harness-state"));
      await wrapper.ready({ check: () => hasClaimed() || waitsForLock(wrapper) });
      observe("claimed under the holder", hasClaimed());
      await holder.kill();
      await wrapper.exited();
      observe("record", stored(seat));
      observe("sequence", Number(wrapper.stdout));
    },
  },

  claims: {
    "a live holder keeps others out": always(observations("claimed under the holder"), ({ value }) => value === false),
    "a killed holder does not leave the lock stuck": always(observations("sequence"), ({ value }) => value === 1),
    "the launch runs to its end": always(records, ({ value }) => value.exit === "exit 0"),
  },
});

export const race = scenario({
  name: "twenty launches racing for one seat",
  time: "real",
  timeout: 2 * MINUTE,

  setup: (world) => ({ world, seat: scratch(world, "seat") }),

  actors: {
    async operator({ system: { world, seat }, observe }) {
      const wrappers = Array.from({ length: LAUNCHES }, (_, index) => launch(world, `launch ${index + 1}`, seat));
      for (const wrapper of wrappers) await wrapper.exited();
      for (const wrapper of wrappers) observe("sequence", Number(wrapper.stdout));
      observe("record", stored(seat));
    },
  },

  claims: {
    "the launches get the sequences 1 to 20, one each": claim(observations<number>("sequence"), (all) => {
      const sorted = all.map(({ value }) => value).sort((a, b) => a - b);
      return sorted.length === LAUNCHES && sorted.every((seq, index) => seq === index + 1);
    }),
    "the last claim has the last word": always(
      records,
      ({ value }) => value.seq === LAUNCHES && value.exit === "exit 0",
    ),
  },
});
