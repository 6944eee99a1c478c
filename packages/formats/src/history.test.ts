import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "#evidence";
import { AS_LIST, BY_LINE, essence, fate, histories, reader, savings } from "./fixtures/files.js";

const check = (property) => fc.assert(property, { seed: 6, numRuns: 150 });
const oneOf = (writers) => fc.constantFrom(...Object.keys(writers)).map((name) => writers[name]);
const anyWriter = oneOf({ ...BY_LINE, ...AS_LIST });

test("every format, however it was saved, gives the same actions and the digest of its bytes", () => {
  const read = reader();
  check(
    fc.property(histories, anyWriter, savings, ({ entries, actions }, write, save) => {
      const bytes = save(write(entries));
      const history = read(bytes);
      expect(essence(history)).toEqual(actions);
      expect([history.run.complete, history.digest]).toEqual([true, sha256(bytes)]);
    }),
  );
});

test("a list that is cut anywhere, or gzip that is, gives an error or a gap", () => {
  const read = reader();
  check(
    fc.property(histories, oneOf(AS_LIST), fc.boolean(), fc.nat(), ({ entries }, write, gzip, cut) => {
      const text = write(entries).trimEnd();
      const bytes = gzip ? gzipSync(text) : Buffer.from(text);
      expect(fate(() => read(bytes.subarray(0, cut % bytes.length)))).not.toBe("whole");
    }),
  );
});

test("a last line that is cut short is a gap at that line, and the lines before it are kept", () => {
  const read = reader();
  check(
    fc.property(histories, oneOf(BY_LINE), fc.nat(), ({ entries }, write, cut) => {
      const [before, last] = [write(entries.slice(0, -1)), write(entries.slice(-1)).trimEnd()];
      const kept = last.slice(0, 1 + (cut % (last.length - 1)));
      // What is left of a bare number is a number too; the log's own tests cover that.
      fc.pre(!/^\d+$/.test(last.slice(kept.length - 1)));
      const history = read(before + kept);
      expect(history.run.complete).toBe(false);
      expect(history.run.events.pop()).toMatchObject({ name: "gap", source: `h:${entries.length}` });
      expect(essence(history)).toEqual(essence(read(before)));
    }),
  );
});

test("a line that lost its end in the middle of a file is named", () => {
  const read = reader();
  check(
    fc.property(histories, oneOf(BY_LINE), fc.nat(), fc.nat(), ({ entries }, write, which, cut) => {
      const lines = write(entries).split("\n");
      const at = 1 + (which % (entries.length - 2));
      const kept = 1 + (cut % (lines[at].length - 1));
      // `n` and `ni` are symbols, and `#` opens a comment.
      fc.pre(!/^(\d+|n?il)$/.test(lines[at].slice(kept - 1)) && lines[at].slice(0, kept) !== "#");
      expect(() => read(lines.with(at, lines[at].slice(0, kept)).join("\n"))).toThrow(`h:${at + 1}: `);
    }),
  );
});

test("a changed, dropped or added byte never crashes a reader, and never loses an operation unnoticed", () => {
  const read = reader();
  const damage = fc.tuple(fc.nat(), fc.nat(1), fc.uint8Array({ maxLength: 1 }));
  check(
    fc.property(histories, anyWriter, damage, ({ entries, actions }, write, [place, dropped, added]) => {
      const bytes = Buffer.from(write(entries));
      const at = place % bytes.length;
      // A line that is commented out is an edit, not damage.
      fc.pre(!/[;#]/.test(String.fromCharCode(...added)));
      const damaged = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + dropped)]);
      fc.pre(!(dropped && bytes[at] === 0x0a && /; /.test(write(entries))));
      if (fate(() => read(damaged)) !== "whole") return;
      expect(essence(read(damaged)).map(({ outcome }) => outcome)).toEqual(actions.map(({ outcome }) => outcome));
    }),
  );
});

test("a history larger than the window keeps every operation and line number", () => {
  const entries = Array.from({ length: 12_000 }, (_, at) => {
    return { process: 0, type: at % 2 ? "ok" : "invoke", f: "write", value: `é ${at >> 1}` };
  });
  const read = reader();
  for (const write of [BY_LINE.records, BY_LINE.jsonLines, BY_LINE.oldLog]) {
    const { events } = read(write(entries)).run;
    expect(events).toHaveLength(6000);
    expect(events.filter(({ output, source }, at) => output !== `é ${at}` || source !== `h:${2 * at + 1}`)).toEqual([]);
  }
});

test.each([
  ["", "h:1: the file has no operations"],
  ["; only a comment\n", "h:1: the file has no operations"],
  ["\n\nname,age\n", "h:3: not a receipt, nor a history"],
  ['{"name": "a package"}', "h:1: not a receipt, nor a history"],
  ["{:valid? false, :op {:process 1, :type :ok}}", "h:1: not a receipt, nor a history"],
  [`{:process 0 :type :invoke :f :write :value ${"[".repeat(5000)}`, "h:1: a value is nested past the limit"],
  [`{"type": "invoke", "value": ${"[".repeat(5000)}`, "h:1: a value is nested past the limit"],
  [`{"type": "invoke", "value": ${"9".repeat(10_001)}}`, "h:1: a number is past the limit"],
])("what is no history is refused: %#", (text, message) => {
  expect(() => reader()(text)).toThrow(message);
});

test("an empty list is a history with no events", () => {
  expect(reader()("[]\n").run).toMatchObject({ events: [], complete: true });
});
