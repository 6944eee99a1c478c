/** Every row of the reader's table, and the order of the rows. The records are written out here, as st2 would. */
import { actions, always, scenario } from "inquest";
import { inWords, LIVE_PID, machine, MINUTE } from "../simulation/machine.js";
import { type ObservedState, readSeat } from "../src/record/read.js";

interface Evidence {
  /** Changes to a live, fresh record; or the file's whole text; or no file, or a folder in its place. */
  record: object | string | null;
  age?: number;
  mtimeAge?: number;
  /** The pid file's text. By default it names a live process. */
  pid?: string | null;
  probe?: false;
}

const FOLDER = "(a folder)";
const DEAD = "4242\n";
const PLACEHOLDER = { state: "ended", reason: "superseded", ptySession: undefined };

const ROWS: Record<string, [expected: string, ...Evidence[]]> = {
  "no file reads null": ["null", { record: null }],
  "a file that cannot be read is not an absent one": ["unknown unreadable-record", { record: FOLDER }],
  "another shape is malformed": [
    "unknown malformed-record",
    ...["", "idle\n", "[]", '{"schema":"st2.harness-state.v2"}', { sinceMs: "now" }].map((record) => ({ record })),
  ],
  "another schema is unsupported, however old": [
    "unknown unsupported-schema",
    { record: { schema: "st2.harness-state.v2" } },
    { record: { schema: "st2.harness-state.v2" }, age: 60 * MINUTE },
  ],
  "a stamp beyond the skew bound is not trusted": ["unknown future-skew", { record: {}, age: -MINUTE - 1 }],
  "a stamp within both bounds is trusted": [
    "active",
    { record: {}, age: -MINUTE },
    { record: {}, age: 15 * MINUTE - 1 },
  ],
  "an old stamp is stale, whatever the mtime and the state": [
    "unknown stale",
    ...[{}, { state: "ended", exit: "exit 0" }, { state: "unknown" }, PLACEHOLDER].map((record) => ({
      record,
      age: 15 * MINUTE,
      pid: DEAD,
    })),
  ],
  "an old mtime does not age a fresh stamp": ["active", { record: {}, mtimeAge: 60 * MINUTE }],
  "a stored or unknown word for the state is no state": [
    "unknown literal-unknown",
    { record: { state: "unknown" } },
    { record: { state: "dreaming" }, pid: DEAD },
  ],
  "a live state whose process is gone is dead": [
    "unknown session-dead",
    ...["idle", "active", "child"].map((state) => ({ record: { state }, pid: DEAD })),
  ],
  "a live state with no session is unfenced": ["unknown unfenced-record", { record: { ptySession: undefined } }],
  "a removed or unreadable pid file proves nothing": [
    "active",
    ...[null, "", "soon", "0", "-1"].map((pid) => ({ record: {}, pid })),
  ],
  "with no probe, a live state reads as recorded": [
    "active",
    { record: { ptySession: undefined }, probe: false },
    { record: {}, pid: DEAD, probe: false },
  ],
  "the placeholder reads as claimed": ["unknown claimed", { record: PLACEHOLDER }],
  "an exit outlives its process": ["ended exit 0", { record: { ...PLACEHOLDER, exit: "exit 0" }, pid: DEAD }],
  "a provider's fatal error is ended with no exit": ["ended", { record: { state: "ended", reason: "providerAuth" } }],
  "an ask reads as recorded": ["active review", { record: { blockedOn: "human", ask: "review", newer: true } }],
  "a missing ask reads none": ["active none", { record: { blockedOn: "human", ask: undefined } }],
  "an unknown ask is not none": ["active unknown", { record: { blockedOn: "human", ask: "payment" } }],
  "an unknown blocker is not none": ["active perhaps-blocked", { record: { blockedOn: "quota" } }],
};

const recordText = (changes: object, writtenAtMs: number): string =>
  JSON.stringify({
    schema: "st2.harness-state.v1",
    agent: "ann",
    harness: "codex",
    state: "active",
    blockedOn: "none",
    inputBuffer: "unknown",
    ask: "none",
    ptySession: "host.ann",
    incarnation: "t",
    seq: 1,
    sinceMs: 1,
    writtenAtMs,
    transitions: 0,
    ...changes,
  });

const reads = actions<string, ObservedState | null>("read");
const cases = Object.entries(ROWS).flatMap(([row, [, ...evidence]]) => evidence.map((each) => ({ row, ...each })));

export default scenario({
  name: "the reader's table",
  runs: 1,

  async setup(world) {
    const { seat, fs } = machine(world);
    for (const [index, { record, age = 0, mtimeAge = 0, pid = `${LIVE_PID}\n` }] of cases.entries()) {
      const path = `${index}/harness-state`;
      await fs.mkdir(record === FOLDER ? path : `${index}`, { recursive: true });
      if (pid !== null) await fs.writeFile(`${index}/host.ann.pid`, pid);
      if (record === null || record === FOLDER) continue;
      await fs.writeFile(path, typeof record === "string" ? record : recordText(record, Date.now() - age));
      await fs.utimes(path, new Date(), new Date(Date.now() - mtimeAge));
    }
    return seat.host;
  },

  actors: {
    async reader({ system: host, act }) {
      for (const [index, { row, probe }] of cases.entries()) {
        await act("read", row, () => readSeat({ host, folder: `${index}` }, { probe }));
      }
    },
  },

  claims: {
    ...Object.fromEntries(
      Object.entries(ROWS).map(([row, [expected]]) => [
        row,
        always(
          reads.where(({ input }) => input === row),
          ({ output }) => inWords(output) === expected,
        ),
      ]),
    ),
    "unknown blanks every axis": always(
      reads.where(({ output }) => output?.state === "unknown"),
      ({ output }) =>
        [output!.blockedOn, output!.ask, output!.inputBuffer].every((axis) => axis === "unknown") &&
        output!.since === null &&
        output!.exit === null,
    ),
  },
});
