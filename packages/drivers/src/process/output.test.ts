import fc from "fast-check";
import { expect, test } from "vitest";
import { Output } from "./output.js";

test("the lines hold every byte, and do not depend on where the pipe cut them", () => {
  const linesOf = (chunks) => {
    const lines = [];
    const output = new Output((line) => lines.push(line));
    for (const chunk of chunks) output.take(chunk);
    output.flush();
    return lines;
  };
  const chunk = fc.array(fc.constantFrom(10, 13, 0, 0xc3, 0xff, 97)).map((bytes) => Buffer.from(bytes));
  fc.assert(
    fc.property(fc.array(chunk), (chunks) => {
      expect(Buffer.concat(linesOf(chunks))).toEqual(Buffer.concat(chunks));
      expect(linesOf(chunks)).toEqual(linesOf([Buffer.concat(chunks)]));
    }),
    { seed: 1 },
  );
});

test("a line matches once, even if it first matched as a prompt", () => {
  const output = new Output(() => undefined);
  const next = () => output.match((line) => line.startsWith(">"), true)?.text;
  output.take(Buffer.from("> a\r\nother\n> "));
  expect([next(), next(), next()]).toEqual(["> a", "> ", undefined]);
  output.take(Buffer.from("b\n> c\n"));
  expect([next(), next()]).toEqual(["> c", undefined]);
});

test("an endless line is cut at the same places, however it arrives", () => {
  const lengths = [];
  const output = new Output((line) => lengths.push(line.length));
  for (const size of [700_000, 700_000, 900_000]) output.take(Buffer.alloc(size));
  expect(lengths).toEqual([2 ** 20, 2 ** 20]);
});

test("only the latest output is held", () => {
  const output = new Output(() => undefined);
  for (let count = 0; count < 100; count++) output.take(Buffer.from(`${"x".repeat(2 ** 16)}${count}\n`));
  expect(output.text.length).toBeLessThanOrEqual(2 ** 21);
  expect(output.match((line) => line.endsWith("x99"), false)).toBeDefined();
});
