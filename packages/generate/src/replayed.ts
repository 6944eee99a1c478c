/** What a generated test file calls. */
import { dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readReceipt } from "#evidence";
import { Project, workerNumberInRunner } from "#project";
import { explainClaim } from "#report";
import { type Colouring, colour, failure, type TestContext, type Verdicts } from "./claim-test.js";
import { verdictsToday } from "./verdicts.js";

export interface ReceiptTestOptions extends Colouring {
  /** The test file's `import.meta.url` or `__filename`. The paths start from its folder. */
  from: string;
  receipt: string;
  project: string;
  /** The scenario's file, if it is no longer where the receipt says. */
  moved?: string;
  /** The scenario or the claims. They are loaded again in a worker; the import ties the test to its source. */
  of?: unknown;
}

export interface ReceiptTests {
  /** The body of the test of one claim. */
  claim(name: string): (context?: TestContext) => Promise<void>;
  /** For `afterAll`: fails if a claim that has no test yet does not pass. */
  newerClaims(): Promise<void>;
}

/** The tests of one receipt. It is replayed, or its stored evidence judged, once for all of them. */
export function receiptTests(options: ReceiptTestOptions): ReceiptTests {
  const from = isAbsolute(options.from) ? options.from : fileURLToPath(options.from);
  const near = (path: string): string => resolve(dirname(from), path);
  const tested = new Set<string>();
  let verdicts: Promise<Verdicts> | undefined;

  async function decide(): Promise<Verdicts> {
    const root = near(options.project);
    const project = new Project(root, await workerNumberInRunner(root));
    const path = near(options.receipt);
    try {
      return await verdictsToday(project, path, readReceipt(path), options.moved && near(options.moved));
    } finally {
      await project.close();
    }
  }

  return {
    claim(name) {
      tested.add(name);
      // jest takes a function that declares a parameter for one that waits for a callback.
      return async (...[context]) => colour(context, await (verdicts ??= decide()), name, options);
    },
    async newerClaims() {
      const today = await verdicts?.catch(() => undefined);
      const allowed = ["PASS", options.inconclusive === "skip" && "INCONCLUSIVE"];
      const isTrouble = ({ name, verdict }: Verdicts["claims"][number]): boolean =>
        !tested.has(name) && !(name === today!.expectFail ? verdict === "FAIL" : allowed.includes(verdict));
      const trouble = today?.claims.find(isTrouble);
      if (trouble)
        throw failure(`${explainClaim(today!, trouble.name)}\nThis claim has no test yet: run inquest generate again.`);
    },
  };
}
