import { expect, test } from "vitest";
import { Sessions } from "./opencode-sessions.js";

const status = (sessionID, type) => ({ type: "session.status", properties: { sessionID, status: { type } } });
const error = (name) => ({ type: "session.error", properties: { sessionID: "a", error: { name } } });

function after(...events) {
  const sessions = new Sessions().reseeded([{}, [], []]);
  for (const event of events) sessions.apply(event);
  return sessions;
}

test.each([
  ["null statuses", null, [], []],
  ["a list of statuses", [], [], []],
  ["an unknown status", { a: { type: "paused" } }, [], []],
  ["an ask with no id", {}, [{}], []],
  ["an object of questions", {}, [], { id: "q" }],
])("a seed with %s proves nothing", (_, ...listings) => {
  expect(new Sessions().reseeded([{}, [], []], listings).sighting).toBeUndefined();
});

test("an error idles its own session only", () => {
  expect(after(status("a", "busy"), error("APIError")).sighting).toEqual({ state: "idle", reason: "error:APIError" });
  expect(after(status("b", "retry"), error("APIError")).sighting).toEqual({ state: "active", reason: "retry" });
});

test("a rejected credential outranks idleness, an unknown word and a seed, and ends with new work", () => {
  const sessions = after(error("ProviderAuthError"), status("a", "idle"), status("b", "paused"));
  expect(sessions.sighting.state).toBe("ended");
  const seeded = sessions.reseeded([{}, [], []]);
  expect(seeded.sighting.state).toBe("ended");
  seeded.apply(status("a", "busy"));
  expect(seeded.sighting.state).toBe("active");
});
