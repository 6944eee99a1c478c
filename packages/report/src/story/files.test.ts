import { expect, test } from "vitest";
import { Tape } from "../fixtures/receipts.js";
import { distinctLabels } from "./distinct.js";
import { labelOf, outcomeOf } from "./label.js";

const FOLDER = "/tmp/inquest-3TeFjI/a-folder-with-a-long-name";
const call = (name, input, rest) => ({ ...new Tape().begin("call", "ann", name, input), io: true, ...rest });

test("a long path keeps its end, and a part of writeFile does not read as its text", () => {
  const calls = [
    call("fs.rename", [`${FOLDER}/new/a`, "/tmp/b"]),
    call("fs.writeFile", [`${FOLDER}/log`, "open"]),
    call("fs.writeFile", ["log", "open"], { io: undefined }),
    call("fs.stat", [`${FOLDER}/${"0".repeat(60)}abc`]),
  ];
  expect(calls.map((each) => labelOf(each, 60))).toEqual([
    'fs.rename("…/new/a", "/tmp/b")',
    'fs.writeFile("…/log"): open',
    'fs.writeFile("log", "open")',
    `fs.stat("…${"0".repeat(22)}abc")`,
  ]);
});

test("two paths that end alike are told apart", () => {
  const calls = ["east", "west"].map((side) => call("fs.stat", [`/${side}${FOLDER}/log`]));
  const [east, west] = distinctLabels(calls, 60).values();
  expect([east, west]).toEqual([expect.stringContaining("/east"), expect.stringContaining("/west")]);
});

test("a system's error is told by its code, and a read that gives nothing is ok", () => {
  const error = Object.assign(new Error("ENOENT: no such file or directory, stat '/log'"), { code: "ENOENT" });
  const access = [{ resource: "/log", writes: false }];
  expect([
    outcomeOf(call("fs.stat", ["/log"], { outcome: "refused", error }), 60),
    outcomeOf(call("fs.access", ["/log"], { outcome: "ok", access }), 60),
  ]).toEqual(["→ refused (ENOENT)", "→ ok"]);
});

test("a request that nobody wrapped is told by its method, path, status and body", () => {
  const output = { status: 201, headers: { date: "today" }, body: "made" };
  const request = call("http.request", [{ method: "PUT", url: "/a", headers: {} }], { outcome: "ok", output });
  expect(`${labelOf(request, 60)} ${outcomeOf(request, 60)}`).toBe('PUT /a → 201 "made"');
});
