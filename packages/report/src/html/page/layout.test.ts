import fc from "fast-check";
import { expect, test } from "vitest";
import { highlightOf } from "./highlight.js";
import { layOut } from "./layout.js";

const shapes = fc.array(
  fc.record({
    kind: fc.constantFrom("action", "call", "observation"),
    actor: fc.constantFrom("a", "b", "c"),
    label: fc.string(),
    start: fc.nat(30),
    length: fc.option(fc.nat(10), { nil: undefined }),
  }),
  { maxLength: 25 },
);

test("a timeline keeps the run's order, and no event hides another", () => {
  const property = fc.property(shapes, (all) => {
    const marks = all.map(({ length, ...mark }, id) => {
      const end = mark.kind === "observation" || length === undefined ? undefined : mark.start + length;
      return { ...mark, id, time: 0, end };
    });
    const { lanes, boxes, width } = layOut(marks, marks, highlightOf(undefined));
    const rows = lanes.flatMap((lane) => lane.rows);
    expect(rows.flat()).toHaveLength(marks.length);
    for (const row of rows) expect(row.every((box, at) => box.right <= (row[at + 1]?.left ?? width))).toBe(true);
    for (const a of boxes.values()) {
      for (const b of boxes.values()) {
        if (Math.sign(a.left - b.left) !== Math.sign(a.mark.start - b.mark.start)) return false;
        if (a.mark.end > a.mark.start && Math.sign(a.right - b.left) !== Math.sign(a.mark.end - b.mark.start))
          return false;
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
