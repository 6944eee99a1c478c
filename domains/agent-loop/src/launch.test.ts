import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { sha256 } from "inquest/judge";
import { expect, test } from "vitest";
import { scratch } from "../../../testing/project.js";
import { CLOSEOUT, inquestLoop } from "../fixtures/transcript.js";
import { isPaused } from "./endings.js";
import { launchIn, launchMessage, standingIn } from "./launch.js";

test.each([
  [`Write ${CLOSEOUT}.`, `/my repo/${CLOSEOUT}`],
  [`Write ./${CLOSEOUT}, that is /my repo/${CLOSEOUT}`, `/my repo/${CLOSEOUT}`],
  [`Read \`a\`, then write \`/other repo/${CLOSEOUT}\`.`, `/other repo/${CLOSEOUT}`],
  [`It's [here](/abs/${CLOSEOUT})`, `/abs/${CLOSEOUT}`],
  [`closeout=../${CLOSEOUT}`, `/${CLOSEOUT}`],
  [`Write my${CLOSEOUT}`, undefined],
  [`Write ${CLOSEOUT}.bak`, undefined],
  [`Write /a/${CLOSEOUT} and /b/${CLOSEOUT}`, undefined],
])("the closeout of a launch that says %j is %s", (text, path) => {
  expect(launchIn(`You are the root. ${text}`, "/my repo")?.closeout).toBe(path);
});

test("a launch reads back as it was written, whatever its folders are called", () => {
  const folder = fc.stringMatching(/^[a-zé'"()$&;=* -]{0,8}[a-z]$/);
  fc.assert(
    fc.property(folder, (name) => {
      const [closeout, standing] = [`/${name}/${CLOSEOUT}`, { path: `/${name}/s.md`, sha256: sha256(name) }];
      const message = launchMessage({ protocol: `/${name}`, charter: `/${name}/c.md`, closeout, standing });
      expect([launchIn(message, "/"), standingIn(message, "/")]).toEqual([{ closeout, loop: 7 }, standing]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each(["PAUSED: x", "**PAUSED**: x", "- `PAUSED: x`", "## _PAUSED: x_\r\n", "```\nPAUSED: x\n```"])(
  "%j is a pause",
  (text) => expect(isPaused(text)).toBe(true),
);
test.each(["PAUSED:", "**PAUSED:**", "Not PAUSED: x", "paused: x", ""])("%j is no pause", (text) =>
  expect(isPaused(text)).toBe(false),
);

test("launch refuses until install has run, and then prints the command and the message", async () => {
  const protocol = { "p/sources/loop/contract.md": "", "p/sources/loop/harness-codex.md": "" };
  const cwd = scratch({ "charter.md": "Aim.", "standing.md": "Grants.", ...protocol });
  const run = (...args) => inquestLoop(args, { cwd, env: { PROTOCOL_SOURCE: "p", CODEX_HOME: "home" } });
  const launch = (closeout) =>
    run("launch", "--charter", "charter.md", "--standing", "standing.md", "--closeout", closeout);
  const refusal = (words) => ({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
  expect(await launch(CLOSEOUT)).toMatchObject(refusal("inquest-loop install"));

  await run("install");
  const config = readFileSync(join(cwd, "home/config.toml"), "utf8");
  expect((await run("install")).stdout).toMatch(/^(kept .*\n){7}$/);
  expect(readFileSync(join(cwd, "home/config.toml"), "utf8")).toBe(config);

  const { code, stdout, stderr } = await launch(CLOSEOUT);
  expect([code, stderr, stdout.split("\n")]).toEqual([
    0,
    "",
    [
      "codex -m gpt-6.1-sol -c model_reasoning_effort=high",
      "",
      `You are the root. Read ${cwd}/p/sources/loop/contract.md, ${cwd}/p/sources/loop/harness-codex.md and ${cwd}/charter.md in full.`,
      `Write ${join(cwd, CLOSEOUT)} last, then reconcile and reply (contract section 12).`,
      `Standing: ${cwd}/standing.md sha256=${sha256("Grants.")}`,
      "",
    ],
  ]);
  expect(await launch("notes.md")).toMatchObject(refusal("notes.md: "));
});
