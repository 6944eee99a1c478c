/** What a vitest worker knows of its test and its modules. Outside vitest there is nothing to know. */
import { isAbsolute, relative, sep } from "node:path";
import type { RunnerTask, RunnerTestCase } from "vitest";
import { RealWork, virtualScope } from "#runner";
import type { ExpectState } from "../expectations.js";

interface WorkerState {
  current?: RunnerTask;
  filepath?: string;
  /** Its calls to the main process. */
  rpc: object;
  environment: { name: string };
  config: { root: string; name?: string };
  /** From vitest 4. */
  evaluatedModules?: {
    idToModuleMap: Map<string, unknown>;
  };
  /** Until then. */
  moduleCache?: Map<string, unknown>;
}

export const workerState = (): WorkerState | undefined => Reflect.get(globalThis, "__vitest_worker__");

export const pathWithin = (root: string, file: string): string => relative(root, file).replaceAll(sep, "/");

/** A test's title, after those of the blocks around it. */
export const titlesOf = ({ suite, name }: RunnerTask): string[] => [...(suite ? titlesOf(suite) : []), name];

/** The state that vitest checks after a test: that of its context's own `expect`, once it has taken one. */
export function expectStateOf({ context }: RunnerTestCase): ExpectState {
  const expect = Reflect.get(context, "_local") ? context.expect : Reflect.get(globalThis, Symbol.for("expect-global"));
  return expect.getState();
}

/** The project's files that vitest has loaded. */
export function loadedModules(root: string): string[] {
  const { evaluatedModules, moduleCache } = workerState() ?? {};
  return [...((evaluatedModules?.idToModuleMap ?? moduleCache)?.keys() ?? [])]
    .filter((id) => isAbsolute(id) && id.startsWith(root + sep) && !/[?]|\/node_modules\//.test(id))
    .map((id) => pathWithin(root, id));
}

/**
 * vitest keeps its own references to the timers, for `vi.waitFor`, `expect.poll` and timeouts. With real ones, a poll
 * would race the virtual clock. This gives it ours, which are real outside a run.
 */
export function shareTimersWithVitest(): void {
  const key = Object.getOwnPropertySymbols(globalThis).find(({ description }) => description === "vitest:SAFE_TIMERS");
  if (key) Object.assign(Reflect.get(globalThis, key), timersOf(process.getBuiltinModule("node:timers")));
}

const IS_AWAITED = Symbol.for("inquest.awaited");

/**
 * To import or mock a module, a worker asks vitest's main process. The virtual clock must stand until the answer comes,
 * or it would run on to the test's timeout.
 */
export function awaitVitestsCalls(): void {
  const state = workerState();
  if (!state || IS_AWAITED in state.rpc) return;
  state.rpc = new Proxy(state.rpc, {
    has: (rpc, name) => name === IS_AWAITED || name in rpc,
    get(rpc, name) {
      const call: unknown = Reflect.get(rpc, name);
      if (typeof call !== "function") return call;
      const awaited = (...args: unknown[]): unknown => {
        const answer: unknown = call(...args);
        const end = virtualScope()?.run.source(RealWork).begin(Infinity);
        return end ? Promise.resolve(answer).finally(end) : answer;
      };
      return Object.assign(awaited, call);
    },
  });
}

export const TIMERS = [
  "setTimeout",
  "clearTimeout",
  "setInterval",
  "clearInterval",
  "setImmediate",
  "clearImmediate",
] as const;

const timersOf = (owner: typeof import("node:timers")): object =>
  Object.fromEntries(TIMERS.map((name) => [name, owner[name]]));
