import type { Scenario } from "inquest";
import { load, SIDES } from "./releases/load.js";

/** One scenario on the last release before a fix, where the claim `broken` must fail, and on the first after it. */
export function aroundFix<Module>(
  alias: string,
  broken: string,
  define: (module: Module, common: { name: string; expectFail: string | undefined; runs: number }) => Scenario,
): Promise<Scenario[]> {
  return Promise.all(
    SIDES.map(async (side) =>
      define(await load<Module>(alias, side), {
        name: `${alias} ${side} its fix`,
        expectFail: side === "before" ? broken : undefined,
        runs: 200,
      }),
    ),
  );
}

/** `ok`, or the code of the error. */
export const outcomeOf = (work: Promise<unknown>): Promise<string> =>
  work.then(
    () => "ok",
    ({ code, message }: NodeJS.ErrnoException) => code ?? message,
  );
