import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { localHost } from "../local-host.js";
import { claim, heartbeat, publish } from "./write.js";

const owner = (token, seq) => ({ agent: "ann", harness: "pi", token, seq, ptySession: token });

function newSeat(files) {
  const seat = { host: localHost(), folder: scratch(files) };
  const path = join(seat.folder, "harness-state");
  const stored = () => JSON.parse(readFileSync(path, "utf8"));
  return { seat, path, stored, edit: (change) => writeFileSync(path, JSON.stringify({ ...stored(), ...change })) };
}

test("a live state with no session, and the state unknown, are refused", async () => {
  const { seat } = newSeat();
  await expect(publish(seat, { ...owner("a"), ptySession: undefined }, { state: "idle" })).rejects.toThrow(
    "ptySession",
  );
  await expect(publish(seat, owner("a"), { state: "unknown" })).rejects.toThrow("cannot be stored");
});

test("a writer with only a token starts a first record and continues its own, and no other", async () => {
  const { seat, stored } = newSeat();
  expect(await publish(seat, owner("a"), { state: "idle" })).toBe("written");
  expect(await publish(seat, owner("a"), { state: "active" })).toBe("written");
  expect(await publish(seat, owner("b"), { state: "idle" })).toBe("fenced");
  expect(stored()).toMatchObject({ incarnation: "a", seq: 1, state: "active", transitions: 1 });
  expect(readFileSync(join(seat.folder, ".harness-state.seq"), "utf8")).toBe("1\n");
});

test("a straggler stays fenced when the record is removed", async () => {
  const { seat, path } = newSeat();
  await claim(seat, owner("a"));
  await claim(seat, owner("b"));
  rmSync(path);
  expect(await publish(seat, owner("a", 1), { state: "idle" })).toBe("fenced");
  expect(await publish(seat, owner("b", 2), { state: "idle" })).toBe("written");
});

test("only a claim replaces a record of another schema", async () => {
  const { seat, edit } = newSeat();
  await claim(seat, owner("a"));
  edit({ schema: "st2.harness-state.v2", state: "idle", writtenAtMs: 1 });
  expect(await publish(seat, owner("a", 1), { state: "active" })).toBe("fenced");
  expect(await heartbeat(seat, owner("a", 1))).toBe("fenced");
  expect(await claim(seat, owner("b"))).toMatchObject({ seq: 2 });
});

test("a stamp from beyond the skew bound is not inherited, even by a restatement", async () => {
  const { seat, stored, edit } = newSeat();
  await publish(seat, owner("a"), { state: "idle" });
  const future = Date.now() + 86_400_000;
  edit({ writtenAtMs: future });
  expect(await publish(seat, owner("a"), { state: "idle" })).toBe("written");
  expect(stored().writtenAtMs).toBeLessThan(future);
});

test("a sequence that cannot be raised is refused, and not shared", async () => {
  const { seat } = newSeat({ ".harness-state.seq": "18446744073709551615\n" });
  await expect(claim(seat, owner("a"))).rejects.toThrow("too large");
});

test("a writer gives up on a lock that a live process keeps", async () => {
  const { seat } = newSeat();
  const impatient = { ...seat, host: localHost(50) };
  await seat.host.locked(join(seat.folder, ".harness-state.lock"), () =>
    expect(claim(impatient, owner("a"))).rejects.toThrow("another process has held"),
  );
  expect(await claim(seat, owner("a"))).toMatchObject({ seq: 1 });
});
