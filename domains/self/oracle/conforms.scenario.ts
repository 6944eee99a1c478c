import { type Case, table } from "../table.js";
import { did, judged, type Part, values, xs } from "./runs.js";
import { actions, conforms, Gap } from "./subject.js";

/** The dialect that is quickest to compile. */
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

/** A schema is slow to compile, so one claim judges several runs. */
function integers(): string {
  const claim = conforms(actions("do"), { $schema: DRAFT_7, type: "integer" });
  const ok = (output: unknown): Part => did("ok", { output });
  const runs = [
    [ok(1), did("error"), did("refused")],
    [ok(1), ok("1")],
    [did("error")],
    [ok(1), did("unknown")],
    [ok(new Gap("big"))],
  ];
  return [claim.predicate, ...runs.map((parts) => judged(claim, parts))].join("\n");
}

/** The judgements of a schema that is valid but loose, and what its compiler had to say of it. */
function loosely(): string {
  const schema = { $schema: DRAFT_7, items: [{ format: "date" }], required: ["toString"] };
  const { warn } = console;
  const heard: string[] = [];
  console.warn = (text: string) => heard.push(text);
  try {
    const claim = conforms(xs(), schema);
    return [judged(claim, values(["soon"])), judged(claim, values({})), ...heard].join("\n");
  } finally {
    console.warn = warn;
  }
}

export const outputs = table("conforms", {
  "a value fits its schema, or it is no PASS": [
    [
      "outputs",
      [
        "conforms",
        'PASS holds [0]: every match of actions("do") fits the schema',
        "FAIL counterexample [1]: the value must be integer",
        'INCONCLUSIVE no-evidence [] neutral: actions("do") matched nothing',
        "INCONCLUSIVE unknown-outcome [1]: the test read the output of an action whose outcome is unknown",
        "INCONCLUSIVE gap [0]: the test read a gap (big)",
      ].join("\n"),
      integers,
    ],
    [
      "formats and inherited fields",
      `FAIL counterexample [0]: /0 must match format "date"\nFAIL counterexample [0]: the value must have required property 'toString'`,
      loosely,
    ],
  ],

  "what is not a schema is refused": [
    [
      "$async",
      "throws BadInput: conforms(): the schema is not valid: an $async schema gives no answer at once",
      () => conforms(xs(), { $async: true }).predicate,
    ],
    [
      "no selector",
      'throws BadInput: conforms() needs a selector, such as actions("name") or observations("name")',
      () => conforms(null!, true).predicate,
    ],
  ],
});

export const dialects = table("conforms' dialects", {
  "a schema is read in its own dialect": Object.entries({
    2019: { $schema: "https://json-schema.org/draft/2019-09/schema", items: [false] },
    2020: { prefixItems: [false], $defs: { a: { $anchor: "a" } } },
    OpenAPI: { $schema: "https://spec.openapis.org/oas/3.1/dialect/base", prefixItems: [false] },
  }).map(([name, schema]): Case => [name, "conforms", () => conforms(xs(), schema).predicate]),
});
