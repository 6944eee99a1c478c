/** What a vitest worker knows of its test and its modules. Outside vitest there is nothing to know. */
import { SourceMap, type SourceMapPayload } from "node:module";
import { isAbsolute, join, relative, sep } from "node:path";
import type { RunnerTask } from "vitest";
import type { Run } from "#evidence";

interface WorkerState {
  current?: RunnerTask;
  filepath?: string;
  config: { root: string; name?: string };
  /** From vitest 4. */
  evaluatedModules?: {
    idToModuleMap: Map<string, unknown>;
    getModuleSourceMapById(id: string): { map: SourceMapPayload } | null;
  };
  /** Until then. */
  moduleCache?: Map<string, unknown> & { getSourceMap(id: string): SourceMapPayload | null };
}

export const workerState = (): WorkerState | undefined => Reflect.get(globalThis, "__vitest_worker__");

export const pathWithin = (root: string, file: string): string => relative(root, file).replaceAll(sep, "/");

/** A test's title, after those of the blocks around it. */
export const titlesOf = ({ suite, name }: RunnerTask): string[] => [...(suite ? titlesOf(suite) : []), name];

/** The project's files that vitest has loaded. */
export function loadedModules(root: string): string[] {
  const { evaluatedModules, moduleCache } = workerState() ?? {};
  return [...((evaluatedModules?.idToModuleMap ?? moduleCache)?.keys() ?? [])]
    .filter((id) => isAbsolute(id) && id.startsWith(root + sep) && !/[?]|\/node_modules\//.test(id))
    .map((id) => pathWithin(root, id));
}

/** A worker's stacks count the lines of what Vite made of a file. This gives a run's events those of the file itself. */
export function withOriginalLines(run: Run, root: string): Run {
  const state = workerState();
  if (!state) return run;
  const maps = new Map<string, SourceMap | undefined>();
  function mapOf(file: string): SourceMap | undefined {
    if (!maps.has(file)) {
      const id = join(root, file).replaceAll(sep, "/");
      const payload = state!.evaluatedModules?.getModuleSourceMapById(id)?.map ?? state!.moduleCache?.getSourceMap(id);
      maps.set(file, payload ? new SourceMap(payload) : undefined);
    }
    return maps.get(file);
  }
  const events = run.events.map((event) => {
    const [, file, line] = /^(.+):(\d+)$/.exec(event.source ?? "") ?? [];
    const entry = file === undefined ? undefined : mapOf(file)?.findEntry(Number(line) - 1, Number.MAX_SAFE_INTEGER);
    return entry && "originalLine" in entry ? { ...event, source: `${file}:${entry.originalLine + 1}` } : event;
  });
  return { ...run, events };
}

/**
 * vitest keeps its own references to the timers, for `vi.waitFor`, `expect.poll` and timeouts. With real ones, a poll
 * would race the virtual clock. This gives it ours, which are real outside a run.
 */
export function shareTimersWithVitest(): void {
  const key = Object.getOwnPropertySymbols(globalThis).find(({ description }) => description === "vitest:SAFE_TIMERS");
  if (key) Object.assign(Reflect.get(globalThis, key), timersOf(process.getBuiltinModule("node:timers")));
}

export const TIMERS = ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate", "clearImmediate"] as const;

const timersOf = (owner: typeof import("node:timers")): object => Object.fromEntries(TIMERS.map((name) => [name, owner[name]]));
