import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { reader } from "./fixtures/files.js";

const MEBIBYTE = gzipSync("a".repeat(2 ** 20));

test.each([
  ["0 :invoke :read nil\n1 :invoke :write ", "h:2: the line is past the limit"],
  ['{:process 0 :type :invoke :f :read}\n{:value "', "h:2: the record is past the limit"],
  ['{"log": {"entries": [\n"', "h:2: the record is past the limit"],
])("a small gzip file that holds a record of 8 GiB is refused: %j", (start, message) => {
  const bytes = Buffer.concat([gzipSync(start), ...Array.from({ length: 8192 }, () => MEBIBYTE)]);
  expect(() => reader()(bytes)).toThrow(message);
});
