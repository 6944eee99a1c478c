import { test } from "vitest";
import { NEEDS_PERMISSION, withOpenCode } from "./fixtures/opencode.js";
import { seatOn } from "./fixtures/seat.js";

test("opencode serve shows a prompt in another folder, its abort, and a rejected key", async () => {
  const box = await withOpenCode();
  const seat = seatOn(box, "opencode");
  box.start(`${seat.wrap} opencode serve --port 4096`);
  await seat.reads("idle");

  await box.run("git init -q ../other");
  const post = async (path, body = {}) => {
    const url = `http://127.0.0.1:4096${path}?directory=${box.folder}/other`;
    const request = JSON.stringify({
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    box.write("../post.mjs", `console.log(await (await fetch("${url}", ${request})).text())`);
    return box.run("node ../post.mjs");
  };
  const { id } = (await post("/session")).json;
  const prompt = () => post(`/session/${id}/prompt_async`, { parts: [{ type: "text", text: "go" }] });

  await prompt();
  await seat.reads("active");
  await box.model.answer(NEEDS_PERMISSION);
  await seat.reads("active permission");
  // A wrapper that comes later has heard no event from that folder.
  const late = seatOn({ folder: box.home }, "opencode", "--server http://127.0.0.1:4096");
  box.start(`${late.wrap} sleep 1000`);
  await late.reads("active permission");

  await post(`/session/${id}/abort`);
  await seat.reads("idle");
  await prompt();
  await box.model.answer({ status: 401 });
  await seat.reads("ended");
});
