import fs from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { runInThisContext } from "node:vm";
import { expect, test } from "vitest";
import { calls } from "#oracle";
import { inSession, refined } from "../search/fixtures/searches.js";
import { replay } from "../search/replay.js";
import { ending, endings, folder, sleep } from "./fixtures/waits.js";

const text = (file) => fs.readFileSync(file, "utf8");

function overFile(actors, rest = {}) {
  const file = join(folder(), "count");
  return { setup: () => (fs.writeFileSync(file, "0"), file), actors, look: text, ...rest };
}

const STYLES = {
  promises: [fs.promises.readFile, fs.promises.writeFile],
  callbacks: [promisify(fs.readFile), promisify(fs.writeFile)],
  streams: [
    async (file) => Buffer.concat(await fs.createReadStream(file).toArray()),
    (file, data) => new Promise((done) => fs.createWriteStream(file).end(data).on("close", done)),
  ],
};
const increment =
  ([read, write]) =>
  async ({ system }) =>
    write(system, String(Number(String(await read(system))) + 1));

test.each(Object.keys(STYLES))("a lost update on a file is found, shrunk and replayed, with %s", async (style) => {
  const actor = increment(STYLES[style]);
  const made = ending(overFile({ a: actor, b: actor }, { holds: (value) => value === "2" }));
  const { repeats, shrunk, confirmed } = await refined(made, { to: 20 });
  const runs = [(shrunk ?? confirmed).run];
  const { divergence, findings } = await inSession((session) => replay(session, made, { runs, failed: true }));
  expect([repeats, divergence, Boolean(findings.tally.failed)]).toEqual([true, undefined, true]);
});

test("a reader can see a file that writeFile has emptied and not yet filled", async () => {
  const actors = {
    writer: ({ system }) => fs.promises.writeFile(system, "1"),
    reader: ({ system }) => fs.promises.readFile(system, "utf8"),
  };
  const { values } = await endings(overFile(actors, { look: (_file, { reader }) => reader }), { to: 40 });
  expect(values).toEqual(["", "0", "1"]);
});

test.each([
  ["writes", (file) => fs.writeFileSync(file, "1")],
  ["removes", (file) => fs.rmSync(file)],
])("inspect looks again after a leftover timer that %s a file synchronously", async (_title, change) => {
  const actors = { one: ({ system }) => void setTimeout(change, 100, system) };
  const look = (file) => fs.existsSync(file) && text(file);
  const { verdict } = await endings(overFile(actors, { look, holds: (value) => value === "0" }), { to: 1 });
  expect(verdict).toBe("INCONCLUSIVE");
});

test("synchronous calls are no steps", async () => {
  const actor = ({ system }) => fs.writeFileSync(system, String(Number(text(system)) + 1));
  const { values, runs } = await endings(overFile({ a: actor, b: actor }), { to: 10 });
  expect([values, runs[0].schedule.map(({ point }) => point)]).toEqual([["2"], ["start", "start"]]);
});

test("I/O is selected by its name alone, and says what it touches", async () => {
  const actor = ({ system }) => fs.promises.rename(system, `${system}.old`);
  const { confirmed } = await refined(ending(overFile({ actor }, { look: () => 0, holds: () => false })));
  const { events } = confirmed.run;
  const [renamed] = events.filter(calls("fs.rename").matches);
  expect(events.filter(calls().matches)).toEqual([]);
  expect(renamed.access[0]).toEqual({ resource: renamed.input[0], writes: true });
});

test.each([
  ["reject", ["", "0", "1"]],
  ["ENOSPC", ["", "0", "1"]],
  ["crash", ["", "0", "1"]],
  ["delay", ["1"]],
])("the fault %s leaves a written file as one of %j", async (fault, expected) => {
  const actor = ({ system }) => fs.promises.writeFile(system, "1").catch(() => undefined);
  const { values, verdict } = await endings(overFile({ actor }, { faults: { fs: [fault] } }), {
    strategy: "systematic",
    to: 12,
  });
  expect([values, verdict]).toEqual([expected, "PASS"]);
});

test("a file's age is by the run's clock", async () => {
  const age = (file, time = "mtimeMs") => Math.round((Date.now() - fs.statSync(file)[time]) / 1000) + 0;
  const actor = async ({ system }) => {
    await sleep(3_600_000);
    const old = age(system);
    await fs.promises.writeFile(system, "1");
    fs.writeFileSync(`${system}.new`, "");
    return [old, age(system), age(`${system}.new`, "birthtimeMs")];
  };
  const { values } = await endings(overFile({ actor }, { look: (_file, results) => results.actor }), { to: 2 });
  expect(values).toEqual([[3600, 0, 0]]);
});

test("file work beats a long timeout always, and a timer of 1 ms sometimes", async () => {
  const winners = async (ms) => {
    const actor = ({ system }) =>
      Promise.race([fs.promises.stat(system).then(() => "file"), sleep(ms).then(() => "timer")]);
    return (await endings(overFile({ actor }, { look: (_file, results) => results.actor }), { to: 20 })).values;
  };
  expect([await winners(5000), await winners(1)]).toEqual([["file"], ["file", "timer"]]);
});

test("a reader can see a file that copyFile has emptied and not yet filled", async () => {
  const source = join(folder(), "source");
  fs.writeFileSync(source, "1");
  const actors = {
    writer: ({ system }) => fs.promises.copyFile(source, system),
    reader: ({ system }) => text(system),
  };
  const { values } = await endings(overFile(actors, { look: (_file, { reader }) => reader }), { to: 40 });
  expect(values).toEqual(["", "0", "1"]);
});

test("a copy that must fail, or is of a file to itself, leaves its target alone", async () => {
  const codeOf = (...args) => fs.promises.copyFile(...args).catch(({ code }) => code);
  const one = async ({ system }) => [
    await codeOf(`${system}-missing`, system),
    await codeOf(import.meta.filename, system, fs.constants.COPYFILE_EXCL),
    await codeOf(system, system),
  ];
  const { values } = await endings(overFile({ one }, { look: (file, results) => [...results.one, text(file)] }), {
    to: 1,
  });
  expect(values).toEqual([["ENOENT", "EEXIST", null, "0"]]);
});

test.each([
  ["a blob", async (file) => Readable.fromWeb((await fs.openAsBlob(file)).stream()).toArray()],
  [
    "a handle",
    async (file) => {
      const [handle, chunks] = [await fs.promises.open(file), []];
      for await (const chunk of handle.readableWebStream()) chunks.push(Buffer.from(chunk));
      return handle.close().then(() => chunks);
    },
  ],
])("no timeout passes the web stream of %s", async (_title, read) => {
  const one = async ({ system }) => String(await Promise.race([read(system), sleep(1000)]));
  const { values } = await endings(overFile({ one }, { look: (_file, results) => results.one }), { to: 2 });
  expect(values).toEqual(["0"]);
});

test("each of a package's calls has the user's line, though only the first has it on its stack", async () => {
  const file = join(folder(), "app.cjs");
  const twice = "async (stat) => { await stat('.'); await stat('.'); }";
  const inPackage = runInThisContext(twice, { filename: join(dirname(file), "node_modules/twice.js") });
  fs.writeFileSync(file, "module.exports = (twice, stat) => twice(stat);");
  const actor = () => createRequire(file)(file)(inPackage, promisify(fs.stat));
  const { confirmed } = await refined(ending(overFile({ actor }, { look: () => 0, holds: () => false })));
  const lines = confirmed.run.events.filter(calls("fs.stat").matches).map(({ source }) => source);
  expect(lines).toEqual(Array(2).fill(expect.stringMatching(/app\.cjs:1$/)));
});
