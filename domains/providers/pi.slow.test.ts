import { expect, test } from "vitest";
import { machine } from "./fixtures/machine.js";
import { model as modelOn, MODEL_URL } from "./fixtures/model.js";
import { MODULES } from "./fixtures/programs.js";
import { seatOn } from "./fixtures/seat.js";
import { terminal } from "./fixtures/terminal.js";

const GATE = `${MODULES}/@earendil-works/pi-coding-agent/examples/extensions/permission-gate.ts`;

async function withPi() {
  const box = await machine();
  box.env.PI_OFFLINE = "1";
  const scripted = { baseUrl: MODEL_URL, api: "openai-completions", apiKey: "none", models: [{ id: "one" }] };
  box.write(`${box.home}/.pi/agent/models.json`, { providers: { scripted } });
  box.write(`${box.home}/.pi/agent/settings.json`, { defaultProvider: "scripted", defaultModel: "one" });
  return { box, model: modelOn(box), seat: seatOn(box, "pi") };
}

test("pi shows its runs and an extension's prompt, in a second session too", async () => {
  const { box, model, seat } = await withPi();
  const pi = await terminal(box, `${seat.wrap} pi --extension ${GATE}`);
  await seat.reads("idle");
  await pi.submit("first job");
  await seat.reads("active");
  await model.answer({ tool: { name: "bash", input: { command: "rm -rf ./absent" } } });
  await seat.reads("active permission");
  await pi.shows("Allow?");
  await pi.press("Enter");
  await seat.reads("active");
  await model.answer({ status: 401 });
  await seat.reads("idle");

  await pi.submit("/new");
  await pi.shows(/new session started/i);
  await pi.submit("second job");
  await model.next();
  await seat.reads("active");
  await pi.press("Escape");
  await seat.reads("idle");
  await pi.press("C-d");
  await seat.reads("ended exit 0");
});

test("a subcommand stays a subcommand", async () => {
  const { box, seat } = await withPi();
  expect(await box.run(`timeout 60 ${seat.wrap} pi list`)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("No packages installed"),
  });
});
