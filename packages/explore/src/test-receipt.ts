/** The receipt of a test, which says how to find the test again where a scenario's names an export. */
import { BadInput, type Receipt, type ReceiptHeader, shapeCheck } from "#evidence";

export interface TestPlace {
  runner: "vitest" | "node" | "jest";
  /** Whether the test calls `explore`. If not, `inquest explore` searched it with its hooks. */
  isCall: boolean;
  /** Its title, after those of the blocks around it; empty if the runner did not say. */
  titles: string[];
  /** The tests of its file that must run first, if it does not pass alone. */
  after?: string[] | undefined;
  /** The `--delay` of its search, in milliseconds. */
  delay?: number | undefined;
  /** What vitest was started with. Paths are within the project. */
  vitest?: VitestSettings | undefined;
}

export interface VitestSettings {
  root?: string | undefined;
  config?: string | undefined;
  mode?: string | undefined;
  project?: string | undefined;
  globals?: boolean | undefined;
  environment?: string | undefined;
  testTimeout?: number | undefined;
}

/** vitest's own. Any other name is a module to load, which a receipt may not choose. */
export const ENVIRONMENTS = ["node", "jsdom", "happy-dom", "edge-runtime"];

const text = { type: "string" };
const texts = { type: "array", items: text };
const troubleWith = shapeCheck({
  type: "object",
  required: ["runner", "isCall", "titles"],
  properties: {
    runner: { enum: ["vitest", "node", "jest"] },
    isCall: { type: "boolean" },
    titles: texts,
    after: texts,
    delay: { type: "number", minimum: 0 },
    vitest: {
      type: "object",
      properties: {
        root: text,
        config: text,
        mode: text,
        project: text,
        globals: { type: "boolean" },
        environment: { enum: ENVIRONMENTS },
        testTimeout: { type: "number" },
      },
    },
  },
});

export const isTestReceipt = ({ settings }: ReceiptHeader): boolean => settings?.["test"] !== undefined;

/** The place of the test whose receipt was read from `path`. */
export function placeOf(path: string, { settings }: Receipt): TestPlace {
  const trouble = troubleWith(settings!["test"]);
  if (trouble) throw new BadInput(`${path}: it does not say where its test is: ${trouble}`);
  return settings!["test"] as TestPlace;
}
