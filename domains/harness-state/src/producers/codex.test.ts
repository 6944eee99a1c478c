import { expect, test } from "vitest";
import { followCodex } from "./codex.js";

test("a seat is not idle while one of its threads has an unknown status", async () => {
  const changes = [
    ["a", "hibernating"],
    ["b", "active"],
    ["b", "idle"],
    ["a", "idle"],
  ];
  const messages = changes.map(([threadId, type]) => ({
    method: "thread/status/changed",
    params: { threadId, status: { type } },
  }));
  const seen = [];
  await followCodex(messages, { see: (sighting) => seen.push(sighting?.state), lose() {} });
  expect(seen).toEqual([undefined, "active", undefined, "idle"]);
});
