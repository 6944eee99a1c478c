import { existsSync, readdirSync } from "node:fs";
import * as real from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { evidenceDigest } from "#evidence";
import { always, calls, observations, sometimes } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { scratch } from "../../../../testing/project.js";
import { files } from "./files.js";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const inPlace = (fs) => fs.writeFile("state", "the new text");
async function byRename(fs) {
  await fs.writeFile("state.tmp", "the new text");
  await fs.rename("state.tmp", "state");
}

const saving = (save, faults, more = {}) =>
  explore(
    {
      setup: (world) => files(world, "disk", { initial: { state: "old" }, faults }),
      actors: { writer: ({ system }) => save(system.fs), ...more },
      inspect: async ({ system, observe }) => observe("state", await system.fs.readFile("state", "utf8")),
      claims: { whole: always(observations("state"), ({ value }) => value === "old" || value === "the new text") },
    },
    { runs: 60 },
  );

/** One run of one actor, with no faults. */
async function drive(actor) {
  let result;
  const { run, verdicts } = await explore(
    {
      now: "2030-01-01",
      setup: (world) => files(world, "disk"),
      actors: { one: async (context) => (result = await actor(context.system, context)) },
      claims: { called: sometimes(calls()) },
    },
    { runs: 1 },
  );
  expect(verdicts).toEqual({ called: "PASS holds", completes: "PASS holds" });
  return { result, run };
}

test.each(["crash", "torn-write", "ENOSPC", "EIO"])(
  "under %s, a write in place fails and a rename passes",
  async (fault) => {
    const broken = await saving(inPlace, [fault]);
    expect(broken.verdicts).toEqual({ whole: "FAIL counterexample", completes: "PASS holds" });
    expect(broken.run.events.filter(({ kind }) => kind === "fault").map(({ name }) => name)).toEqual([fault]);
    expect((await saving(byRename, [fault])).verdicts).toEqual({ whole: "PASS holds", completes: "PASS holds" });
  },
);

test("with no fault, another actor can still see a file that is being written as empty", async () => {
  const reader = async ({ system, observe }) => observe("state", await system.fs.readFile("state", "utf8"));
  expect((await saving(inPlace, [], { reader })).verdicts.whole).toBe("FAIL counterexample");
  expect((await saving(byRename, [], { reader })).verdicts.whole).toBe("PASS holds");
});

test("a torn write leaves any proper first part, runs no finally, and leaks no descriptor", async () => {
  const left = new Set();
  const descriptors = () => readdirSync("/dev/fd").length;
  const before = descriptors();
  await explore(
    {
      setup: (world) => files(world, "disk", { faults: ["torn-write"] }),
      actors: { one: ({ system: { fs } }) => fs.writeFile("a", "abc").finally(() => fs.rm("a")) },
      inspect: async ({ system }) => left.add(await system.fs.readFile("a", "utf8").catch(({ code }) => code)),
      claims: { called: sometimes(calls()) },
    },
    { runs: 150 },
  );
  expect([...left].sort()).toEqual(["", "ENOENT", "a", "ab"]);
  expect(descriptors()).toBeLessThan(before + 5);
});

test("times follow the run's clock, and a file keeps its number and its time when it is linked or renamed", async () => {
  const { result } = await drive(async ({ fs }) => {
    const start = Date.now();
    await fs.writeFile("a", "1");
    await pause(60_000);
    await fs.link("a", "b");
    await fs.rename("a", "c");
    const [b, c] = [await fs.stat("b"), await fs.stat("c")];
    await fs.appendFile("b", "2");
    const appended = await fs.stat("c", { bigint: true });
    await fs.utimes("c", 5, new Date(7000));
    const ages = [c.mtimeMs, +c.mtime, c.ctimeMs, Number(appended.mtimeMs), (await fs.stat(".")).mtimeMs];
    return [b.ino === c.ino, c.isFile(), ages.map((time) => time - start), (await fs.stat("b")).mtimeMs];
  });
  expect(result).toEqual([true, true, [0, 0, 60_000, 60_000, 60_000], 7000]);
});

test("the digest is the same in another folder, which is removed afterwards", async () => {
  const actor = async ({ fs, folder }, { observe }) => {
    const made = await fs.mkdtemp(join(folder, "work-"));
    await fs.writeFile(join(made, "a"), folder);
    observe("seen", [made, { ...(await fs.stat(made)) }, await fs.readdir(made, { withFileTypes: true })]);
    await fs.readFile("absent").catch((error) => observe("error", error));
    return folder;
  };
  const [first, second] = [await drive(actor), await drive(actor)];
  expect(first.result).not.toBe(second.result);
  expect(evidenceDigest(first.run)).toBe(evidenceDigest(second.run));
  expect(existsSync(first.result)).toBe(false);
});

test("an exclusive create that loses is refused", async () => {
  const { run } = await drive(async ({ fs }) => {
    await fs.writeFile("lock", "1", { flag: "wx" });
    await fs.writeFile("lock", "2", { flag: "wx" }).catch(() => undefined);
  });
  expect(run.events.at(-1)).toMatchObject({ input: ["lock", "wx"], outcome: "refused", error: { code: "EEXIST" } });
});

test("code that uses the folder and goes around fs cannot pass", async () => {
  const { verdicts } = await saving(async () => undefined, []);
  expect(verdicts.completes).toBe("INCONCLUSIVE not-reached");
});

test("any sequence of calls gives what node:fs/promises gives", async () => {
  const opened = (flag, use) => async (fs, a, _b, text) => {
    const file = await fs.open(a, flag);
    return use(file, text).finally(() => file.close());
  };
  const operations = [
    (fs, a, _b, text) => fs.writeFile(a, text),
    (fs, a, _b, text) => fs.writeFile(a, [text, Buffer.from(text)], { flag: "wx" }),
    (fs, a, _b, text) => fs.appendFile(a, text, "latin1"),
    (fs, a) => fs.writeFile(a, 7),
    (fs, a) => fs.readFile(a),
    (fs, a, b) => fs.rename(a, b),
    (fs, a, b) => fs.link(a, b),
    (fs, a) => fs.unlink(a),
    (fs, a) => fs.mkdir(a),
    (fs, a) => fs.mkdir(a, { recursive: true }).then((first) => first !== undefined),
    (fs, a) => fs.rmdir(a),
    (fs, a) => fs.rm(a, { recursive: true }),
    (fs, a) => fs.readdir(a),
    (fs, a) => fs.truncate(a, 2),
    (fs, a) => fs.access(a),
    (fs, a) =>
      fs.copyFile(a, `${a}.copy`).then(
        () => fs.readFile(`${a}.copy`),
        () => "failed",
      ),
    (fs, a) => fs.stat(a).then((stats) => stats.isFile() && [stats.size, stats.nlink]),
    opened("r+", async (file, text) => [(await file.write(text, 1)).bytesWritten, await file.readFile("utf8")]),
    opened("a+", async (file) => (await file.write(Buffer.from("0123"), 1, 2)).bytesWritten),
    opened("r", async (file) => [
      await file.read(Buffer.alloc(4), 1, 2, 1),
      await file.read({ buffer: Buffer.alloc(2) }),
    ]),
    opened("r", (file) => file.close().then(() => file.stat())),
  ];
  const path = fc.constantFrom("a", "b", "a/c");
  const step = fc.tuple(fc.constantFrom(...operations), path, path, fc.constantFrom("", "é", "some text"));
  for (const steps of fc.sample(fc.array(step, { minLength: 40, maxLength: 40 }), { seed: 1, numRuns: 10 })) {
    async function outcomes({ fs, folder }) {
      const all = [];
      for (const [operation, a, b, text] of steps)
        all.push(await operation(fs, join(folder, a), join(folder, b), text).catch(({ code }) => code));
      return all;
    }
    expect((await drive(outcomes)).result).toEqual(await outcomes({ fs: real, folder: scratch() }));
  }
});
