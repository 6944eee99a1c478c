import fc from "fast-check";
import { expect, test } from "vitest";
import { compileSchema } from "./json-schema.js";

const fits = (schema, value) => compileSchema(schema)(value);
const text = { type: "string" };

test.each([
  ["zod's name for a pattern", { ...text, format: "starts_with", pattern: "^ord_.*" }, "ord_1", "x"],
  ["zod's JWT", { ...text, format: "jwt" }, "a.b.c", "a.b"],
  ["an escape that the u flag refuses", { ...text, pattern: "^\\d\\-\\d$" }, "1-2", "12"],
  ["a Unicode class", { ...text, pattern: "^\\p{L}$" }, "é", "p{L}"],
  ["annotations", { ...text, id: "A", example: "a", "x-internal": true, xml: {} }, "a", 1],
  [
    "fields named like annotations",
    { properties: { id: text, "x-a": text, example: text } },
    { id: "a" },
    { "x-a": 1 },
  ],
  ["draft 4", { $schema: "http://json-schema.org/draft-04/schema#", minimum: 1, exclusiveMinimum: true }, 2, 1],
  ["a bound that is not exclusive", { maximum: 1, exclusiveMaximum: false }, 1, 2],
  ["draft 7 by https", { $schema: "https://json-schema.org/draft-07/schema#", items: [text] }, ["a"], [1]],
  ["nullable", { ...text, nullable: true }, null, 1],
  ["nullable with no type", { nullable: true, allOf: [{ $ref: "#/$defs/a" }], $defs: { a: text } }, null, 1],
  [
    "OpenAPI's components",
    { $ref: "#/components/schemas/A", components: { schemas: { A: { ...text, example: "" } } } },
    "a",
    1,
  ],
  [
    "a discriminator",
    { oneOf: [{ required: ["k"] }], discriminator: { propertyName: "k", mapping: {} } },
    { k: 1 },
    {},
  ],
  ["an IRI", { format: "iri" }, "https://例え.jp/ü", "no iri"],
  ["an international address", { format: "idn-email" }, "josé@例え.jp", "josé"],
  ["an anchor", { $defs: { a: { $anchor: "a", ...text } }, $ref: "#a" }, "a", 1],
  [
    "a field that a pattern matches too",
    { properties: { id: text }, patternProperties: { "^i": { minLength: 1 } } },
    { id: "a" },
    { id: "" },
  ],
  ["a bound and no type, given NaN", { minimum: 0 }, "a", NaN],
  ["cents", { multipleOf: 0.01 }, 19.99, 19.991],
  ["an object, given a Map", { type: "object" }, {}, new Map()],
  [
    "fields, given a Map",
    { properties: { a: { properties: { n: { minimum: 0 } } } } },
    { at: new Date(0) },
    { a: new Map([["n", -5]]) },
  ],
  ["items, given a Set", { items: text }, ["a"], new Set([1])],
])("a schema with %s takes one value and refuses another", (_title, schema, good, bad) => {
  expect([fits(schema, good), fits(schema, bad)]).toEqual([true, false]);
});

test.each([{ format: "emial" }, { properties: { a: { minLenght: 1 } } }, { $schema: "https://example.com/mine" }])(
  "%j is refused, since it would not check what it seems to",
  (schema) => expect(() => compileSchema(schema)).toThrow(),
);

test("a decimal is a multiple of another exactly when their digits say so", () => {
  const property = fc.property(fc.integer(), fc.integer({ min: 1, max: 20 }), fc.nat(9), (count, step, places) => {
    expect(fits({ multipleOf: Number(`${step}e-${places}`) }, Number(`${count}e-${places}`))).toBe(count % step === 0);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
