/** A search inside a test runner's own process, where no worker can be given the scenario. */
import { type Account, type Host, type Scenario, type SearchPlan, searchWhole, Session, stagesIn } from "#runner";
import { awaitVitestsCalls } from "./vitest/worker-state.js";

const POLL_MS = 25;
/** A test runner talks to its worker over these, so they are open whatever the run does. */
const RUNNERS_OWN = new Set(["PipeWrap", "MessagePort", "TTYWrap"]);

/** The runner keeps the event loop from ever being empty, so this looks at what is in it, twice in a row. */
function onIdle(callback: () => void): () => void {
  let quietPolls = 0;
  const poll = setInterval(() => {
    quietPolls = process.getActiveResourcesInfo().every((kind) => RUNNERS_OWN.has(kind)) ? quietPolls + 1 : 0;
    if (quietPolls >= 2) callback();
  }, POLL_MS).unref();
  return () => clearInterval(poll);
}

export type Surroundings = Pick<Host, "root" | "worker" | "importFresh" | "isDebugged" | "allow">;

/** On the process, since a test runner may load this module more than once. */
const TURNS = Symbol.for("inquest.sessions");
const turns = ((process as { [TURNS]?: { last: Promise<unknown>; count: number } })[TURNS] ??= {
  last: Promise.resolve(),
  count: 0,
});

/** How many sessions this process has asked for. */
export const sessionCount = (): number => turns.count;

/** Does some work in a session. Sessions take turns, since each takes over the process's globals. */
export function withSession<S extends Session, T>(
  host: Surroundings,
  open: (host: Host) => S,
  work: (session: S) => Promise<T>,
): Promise<T> {
  turns.count++;
  awaitVitestsCalls();
  const result = turns.last.then(async () => {
    const session = open({ ...host, onIdle });
    try {
      return await work(session);
    } finally {
      for (const trouble of await session.close()) console.error(`warning: ${trouble}`);
    }
  });
  turns.last = result.catch(() => undefined);
  return result;
}

interface Options extends Surroundings {
  shrink?: boolean | undefined;
  /** Makes some runs of a search with no failure again, to see whether they repeat. */
  checkRepeats?: boolean;
}

/** Searches a scenario and refines its failure. */
export function searchInProcess(
  scenario: Scenario,
  plan: SearchPlan,
  { shrink = true, checkRepeats, ...surroundings }: Options,
): Promise<Account> {
  return withSession(
    surroundings,
    (host) => new Session(host),
    async (session) => {
      const stages = { ...stagesIn(session, scenario), ...(!checkRepeats && { repeat: undefined }) };
      return (await searchWhole(stages, scenario, { shrink, ...plan })).account;
    },
  );
}
