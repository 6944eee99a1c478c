import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLines } from "./json.js";

async function read(chunks) {
  const objects = [];
  for await (const object of jsonLines(chunks)) objects.push(object);
  return objects;
}

test("JSON lines come back whole, wherever the stream is cut and however its lines end", async () => {
  const objects = fc.array(fc.record({ text: fc.string({ unit: "binary" }) }));
  const property = fc.asyncProperty(
    objects,
    fc.constantFrom("\n", "\r\n", "\n\n"),
    fc.nat(9),
    async (sent, end, size) => {
      const text = `\uFEFF${sent.map((object) => JSON.stringify(object)).join(end)}`;
      expect(await read(text.match(new RegExp(`[^]{1,${size + 1}}`, "g")))).toEqual(sent);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("lines that are not objects are passed over", async () => {
  expect(await read(['starting…\n[1]\nnull\n{"a":\n{"b":1}'])).toEqual([{ b: 1 }]);
});
