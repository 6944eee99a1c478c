/** Who may write: racing claims, stragglers, and crashes. */
import fc from "fast-check";
import { actions, type ActorContext, always, calls, claim, faults, never, scenario, sometimes } from "inquest";
import { eachWrite, inWords, landed, launch, type Machine, machine, ownerOf, RECORD } from "../simulation/machine.js";
import { pause } from "../src/pause.js";
import type { Sighting } from "../src/record/format.js";
import type { Owner } from "../src/record/next.js";
import { readSeat } from "../src/record/read.js";
import { heartbeat, publish, type Written } from "../src/record/write.js";

type Context = Omit<ActorContext<Machine, unknown>, "input">;

const claims = actions<string, Owner>("claim").where(({ outcome }) => outcome === "ok");
const writes = actions<Sighting & { by: string }, Written>("write");
const reads = actions<undefined, string>("read");

const take = ({ system, act }: Context, token: string): Promise<Owner> =>
  act("claim", token, () => launch(system.seat, token));

const write = ({ system, act }: Context, owner: Owner, sighting: Sighting): Promise<Written> =>
  act("write", { by: owner.token, ...sighting }, () => publish(system.seat, owner, sighting));

const distinct = claim(claims, (all) => {
  const twins = all.filter((one) => all.some((other) => other.id !== one.id && other.output.seq === one.output.seq));
  return twins.length === 0 || { holds: false, cites: twins };
});

const EARLIER_LAUNCHES = 3;

export const racing = scenario({
  name: "racing claims",
  input: fc.constantFrom("intact", "damaged", "removed", "without its floor"),
  runs: 60,

  async setup(world) {
    const system = machine(world);
    for (let count = 1; count <= EARLIER_LAUNCHES; count++) await launch(system.seat, `earlier ${count}`);
    if (world.input === "damaged") await system.fs.writeFile(RECORD, '{"schema":"st2.harn');
    if (world.input === "removed") await system.fs.rm(RECORD);
    if (world.input === "without its floor") await system.fs.rm("ann/.harness-state.seq");
    return system;
  },

  actors: {
    a: (context) => take(context, "a"),
    b: (context) => take(context, "b"),
    c: (context) => take(context, "c"),
  },

  claims: {
    "racing launches get distinct sequences": distinct,
    "a claim outranks every earlier launch, even over a damaged record": always(
      claims,
      ({ output }) => output.seq! > EARLIER_LAUNCHES,
    ),
    "a launch has to wait for the lock": sometimes(
      calls<[string], boolean>("disk.lock"),
      ({ output }) => output === false,
    ),
  },
});

export const stragglers = scenario({
  name: "stragglers",
  input: fc.constantFrom("racing", "racing", "afterwards"),
  runs: 120,

  async setup(world) {
    const system = machine(world);
    return { ...system, old: await launch(system.seat, "old") };
  },

  actors: {
    async old(context) {
      await write(context, context.system.old, { state: "active" });
      await heartbeat(context.system.seat, context.system.old);
      await write(context, context.system.old, { state: "ended", exit: "exit 0" });
      await write(context, context.system.old, { state: "idle" });
    },
    // A hook of the old launch, which may finish after the provider has.
    late: (context) => write(context, context.system.old, { state: "active", ask: "permission" }),
    stranger: (context) => write(context, ownerOf("stranger"), { state: "idle" }),
    async successor(context) {
      if (context.input === "afterwards") await pause(1);
      await write(context, await take(context, "new"), { state: "active" });
    },
  },

  claims: {
    "a superseded launch never writes again": eachWrite((record, before) => record.seq >= before.seq),
    "a writer with only a token takes no seat": never(landed, ({ value }) => value.incarnation === "stranger"),
    "the first sighting replaces the placeholder": always(
      writes.where(({ input }) => input.by === "new"),
      ({ output }) => output === "written",
    ),
    "an exit is its launch's last word": eachWrite((record, before) => !before.exit || record.seq > before.seq),
    "each write has a later stamp, within one millisecond too": eachWrite(
      (record, before) => record.writtenAtMs > before.writtenAtMs,
    ),
    "transitions rise across launches, and sinceMs spans none": eachWrite(
      (record, before) =>
        record.seq === before.seq || (record.transitions > before.transitions && record.sinceMs > before.writtenAtMs),
    ),
    "a terminal write comes too late": sometimes(writes, ({ input, output }) => !!input.exit && output === "fenced"),
    "a live write comes after the exit": sometimes(writes, ({ output }) => output === "over"),
  },
});

async function wholeLaunch(context: Context, token: string): Promise<void> {
  await write(context, await take(context, token), { state: "active" });
}

async function readOften({ system, act }: Context): Promise<void> {
  for (let count = 0; count < 6; count++)
    await act("read", undefined, async () => inWords(await readSeat(system.seat)));
}

const WHOLE_READINGS = ["unknown claimed", "active"];

export const readerDuringWrite = scenario({
  name: "a reader during a write",
  runs: 80,

  async setup(world) {
    const system = machine(world);
    await launch(system.seat, "earlier");
    return system;
  },

  actors: { writer: (context) => wholeLaunch(context, "a"), reader: (context) => readOften(context) },

  claims: {
    "a reader sees a whole record": always(reads, ({ output }) => WHOLE_READINGS.includes(output)),
    "the reader sees a write land": sometimes(reads, ({ output }) => output === "active"),
  },
});

const FILE_CALLS = ["mkdir", "lock", "readFile", "open", "writeFile", "rename", "unlock"];

export const crashes = scenario({
  name: "crashes between any two file calls",
  runs: 500,
  maxFaults: 2,

  async setup(world) {
    const system = machine(world, { faults: ["crash", "torn-write", "EIO", "ENOSPC"] });
    await launch(system.seat, "earlier");
    return system;
  },

  actors: { a: (context) => wholeLaunch(context, "a"), b: (context) => wholeLaunch(context, "b") },

  // Whatever was left behind, and with the record then destroyed, the seat can be claimed, under a new number.
  async inspect(context) {
    await context.act("read", undefined, async () => inWords(await readSeat(context.system.seat)));
    await context.system.fs.writeFile(RECORD, "");
    await take(context, "afterwards");
  },

  claims: {
    "no sequence is given out twice": distinct,
    "a sequence on the record is never used again": eachWrite(
      (record, before) =>
        record.seq > before.seq || (record.seq === before.seq && record.incarnation === before.incarnation),
    ),
    "a whole record is left behind": always(reads, ({ output }) => WHOLE_READINGS.includes(output)),
    "a write is torn": sometimes(faults("torn-write")),
    ...Object.fromEntries(
      FILE_CALLS.map((call) => [
        `a writer crashes before ${call}`,
        sometimes(faults("crash"), ({ target }) => target === `disk.${call}`),
      ]),
    ),
  },
});
