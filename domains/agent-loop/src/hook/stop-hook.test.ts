import {
  appendFileSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  writeSync,
  closeSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { CLOSEOUT, closeout, inquestLoop, LAUNCH, LAUNCHED_AT, Transcript } from "../../fixtures/transcript.js";

/** A session in a scratch folder. `stop` runs the hook as Codex does, and gives its exit code. */
function session(transcript = new Transcript(), files = {}) {
  const cwd = scratch({ "rollout.jsonl": transcript.text, "codex/.keep": "", ...files });
  const [path, state] = [join(cwd, "rollout.jsonl"), join(cwd, "state")];
  const run = (fields = {}, args = ["--state", state]) => {
    const event = {
      session_id: "s",
      transcript_path: path,
      cwd,
      last_assistant_message: "Done.",
      stop_hook_active: false,
    };
    return inquestLoop(["stop-hook", ...args], { input: JSON.stringify({ ...event, ...fields }) });
  };
  return { cwd, path, state, run, stop: async (fields, args) => (await run(fields, args)).code };
}

test("holds a launched root, with the reason and the way forward on stderr", async () => {
  const { code, stdout, stderr } = await session().run({ last_assistant_message: null });
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/closeout-2026-10-01-loop7\.md does not exist[^]*wait_agent[^]*PAUSED: <reason>/);
});

test("lets a lane go, by its agent_id or by its transcript", async () => {
  expect(await session().stop({ agent_id: "a" })).toBe(0);
  const child = new Transcript(LAUNCH, "/", true);
  child.writer.session("/");
  expect(await session(child).stop()).toBe(0);
});

test("is armed by nothing but an operator's launch", async () => {
  const transcript = new Transcript("You are the root.")
    .operator(`${LAUNCH} Or codex/closeout-2026-10-01-loop8.md.`)
    .shell("cat launch.txt", LAUNCH)
    .compaction(LAUNCH)
    .back("a", LAUNCH)
    .say(LAUNCH);
  transcript.writer.hookPrompt(LAUNCH);
  expect(await session(transcript).stop()).toBe(0);
});

test("only a new launch changes what is armed", async () => {
  const { path, stop } = session(new Transcript(), { [CLOSEOUT]: closeout() });
  expect(await stop()).toBe(0);
  appendFileSync(path, new Transcript(LAUNCH.replace("loop7", "loop8")).text);
  expect(await stop()).toBe(2);
  appendFileSync(path, new Transcript("You are the root, remember. Thanks!").shell("cat old", LAUNCH).text);
  expect(await stop()).toBe(2);
});

test("lets go on a closeout that counts, as Windows saves it", async () => {
  expect(await session(undefined, { [CLOSEOUT]: `\ufeff${closeout().replaceAll("\n", "\r\n")}` }).stop()).toBe(0);
});

test.each([
  ["was written before the launch", (path) => utimesSync(path, LAUNCHED_AT / 1000 - 1, LAUNCHED_AT / 1000 - 1)],
  ["is for loop70", (path) => writeFileSync(path, closeout().replace("loop7", "loop70"))],
  ["does not start with", (path) => writeFileSync(path, closeout().replace("5e", ""))],
  ['has no line "## Notes"', (path) => writeFileSync(path, closeout().replace("## Notes", "See ## Notes"))],
])("holds on a closeout that %s", async (why, spoil) => {
  const { cwd, run } = session(undefined, { [CLOSEOUT]: closeout() });
  spoil(join(cwd, CLOSEOUT));
  expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
});

test("holds on a closeout that is no regular file", async () => {
  const [linked, folder] = [session(undefined, { "real.md": closeout() }), session()];
  symlinkSync(join(linked.cwd, "real.md"), join(linked.cwd, CLOSEOUT));
  mkdirSync(join(folder.cwd, CLOSEOUT));
  expect([await linked.stop(), await folder.stop()]).toEqual([2, 2]);
});

test("lets go on a current pause alone", async () => {
  const { stop } = session(new Transcript().say("PAUSED: earlier"));
  const on = (last_assistant_message) => stop({ last_assistant_message });
  expect(await on("Stuck.\n\n> **PAUSED:** no access\n\n")).toBe(0);
  expect(await on("PAUSED: no access\nOr maybe not.")).toBe(2);
  expect(await on("WAITING: lanes")).toBe(2);
});

test("lets go after three holds in one chain, and records an incident", async () => {
  const { run, stop, state } = session();
  const chained = { stop_hook_active: true };
  expect([await stop(), await stop(chained), await stop(), await stop(chained), await stop(chained)]).toEqual([
    2, 2, 2, 2, 2,
  ]);
  const { code, json } = await run(chained);
  expect([code, json]).toEqual([0, { systemMessage: expect.stringContaining("after 3 holds") }]);
  expect(JSON.parse(readFileSync(join(state, "incidents.jsonl"), "utf8"))).toMatchObject({ session_id: "s" });
  expect(await stop()).toBe(2);
});

test("work between holds resets the count, and old work in a replaced transcript does not", async () => {
  const { path, stop } = session();
  const chained = () => stop({ stop_hook_active: true });
  expect([await stop(), await chained(), await chained()]).toEqual([2, 2, 2]);
  appendFileSync(path, new Transcript().cleared().cell("await 1").text);
  expect([await chained(), await chained(), await chained()]).toEqual([2, 2, 2]);
  writeFileSync(path, new Transcript().shell("ls").text);
  expect(await chained()).toBe(0);
});

test("a continuation inherits the launch of its bases, unless that was undone", async () => {
  const continued = (id, end) => {
    const transcript = new Transcript().cleared();
    transcript.writer.continuation("/", id, end);
    return transcript;
  };
  const first = new Transcript().writer.lines.map((line, ordinal) => JSON.stringify({ ordinal, ...JSON.parse(line) }));
  const files = { "r-one.jsonl": first.join("\n"), "r-one_two.jsonl": continued("one", 4).text };
  expect(await session(continued("two", 5), files).stop()).toBe(2);
  expect(await session(continued("one", 2), files).run()).toMatchObject({ code: 0, stdout: "" });
  expect(await session(continued("gone", 5)).run()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("launch it again"),
  });
});

test("a fault of its own lets the turn end", async () => {
  const { path, stop } = session();
  for (const input of ["", "\u0000garbage", "[]"]) expect((await inquestLoop(["stop-hook"], { input })).code).toBe(0);
  expect(await stop({ transcript_path: `${path}.gone` })).toBe(0);
  expect(await stop({ transcript_path: null })).toBe(0);
  expect(await stop({}, ["--state", join(path, "under-a-file")])).toBe(0);
  expect(await stop({}, ["--no-such-flag"])).toBe(0);
});

test("reads only what is new, and all of a file that took the transcript's place", async () => {
  const { path, stop } = session(new Transcript("Hello.").say("x".repeat(1000)).say("y".repeat(1000)));
  expect(await stop()).toBe(0);
  // A launch that is slipped into the part already read shows whether that part is read again.
  const fd = openSync(path, "r+");
  writeSync(fd, `\n${new Transcript().writer.lines[3]}\n`, 900);
  closeSync(fd);
  expect(await stop()).toBe(0);
  writeFileSync(path, new Transcript().say("z".repeat(3 * 2 ** 20)).text);
  expect(await stop()).toBe(2);
});

test("sees a launch whose line was half written at the last call, and outlives damaged state", async () => {
  const { path, state, stop } = session(new Transcript("Hello."));
  const line = new Transcript().writer.lines[2];
  appendFileSync(path, line.slice(0, -40));
  expect(await stop()).toBe(0);
  appendFileSync(path, line.slice(-40));
  expect(await stop()).toBe(2);
  for (const name of readdirSync(state)) writeFileSync(join(state, name), "{");
  expect(await stop()).toBe(2);
});
