import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { clip, oneLine, printable, shellWord } from "./printable.js";

test("controls and reordering marks are spelt out, and other text is left alone", () => {
  expect(printable("a\x1b[2J\x9b\r\u202e\ud800\n\té😀")).toBe("a\\u001b[2J\\u009b\\u000d\\u202e\\ud800\n\té😀");
  expect(oneLine("a\n\tb")).toBe("a\\n\\tb");
});

test("clipping marks the cut and keeps a pair of surrogates together", () => {
  expect([clip("abc", 3), clip("abcd", 3), clip("ab😀", 3)]).toEqual(["abc", "abc…", "ab…"]);
});

test("a shell reads each word back as the path", () => {
  const paths = ["a/b-1.receipt", "my runs/it's", "$(id) `id` *", "~", "é\x1b\n'\\"];
  const words = paths.map(shellWord).join(" ");
  expect(printable(words)).toBe(words);
  expect(execFileSync("bash", ["-c", `printf '%s\\0' ${words}`], { encoding: "utf8" })).toBe(`${paths.join("\0")}\0`);
  expect(shellWord("-x")).toBe("./-x");
});
