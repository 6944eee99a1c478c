/** A search inside a test runner's own process, where no worker can be given the scenario. */
import { type Account, type Host, type Scenario, type SearchPlan, searchWhole, Session, stagesIn } from "#runner";

const POLL_MS = 25;
/** A test runner talks to its worker over these, so they are open whatever the run does. */
const RUNNERS_OWN = new Set(["PipeWrap", "MessagePort", "TTYWrap"]);

/** The runner keeps the event loop from ever being empty, so this looks at what is in it, twice in a row. */
function onIdle(callback: () => void, importsSettled?: () => Promise<void>): () => void {
  let quietPolls = 0;
  let isImporting = false;
  const poll = setInterval(() => {
    if (isImporting) return;
    quietPolls = process.getActiveResourcesInfo().every((kind) => RUNNERS_OWN.has(kind)) ? quietPolls + 1 : 0;
    if (quietPolls >= 2) return callback();
    if (quietPolls === 0 || !importsSettled) return;
    isImporting = true;
    void importsSettled().then(() => (isImporting = false));
  }, POLL_MS).unref();
  return () => clearInterval(poll);
}

interface Options extends Pick<Host, "root" | "worker" | "importFresh"> {
  shrink?: boolean | undefined;
  /** Makes some runs of a search with no failure again, to see whether they repeat. */
  checkRepeats?: boolean;
  /** Resolves when no `import()` is under way. The runner serves those over its own channel, unseen. */
  importsSettled?: () => Promise<void>;
}

let queue: Promise<unknown> = Promise.resolve();

/** Searches a scenario and refines its failure. Searches take turns, since each takes over the process's globals. */
export function searchInProcess(
  scenario: Scenario,
  plan: SearchPlan,
  { shrink = true, checkRepeats, importsSettled, ...host }: Options,
): Promise<Account> {
  const result = queue.then(async () => {
    const session = new Session({ ...host, onIdle: (callback) => onIdle(callback, importsSettled) });
    try {
      const stages = { ...stagesIn(session, scenario), ...(!checkRepeats && { repeat: undefined }) };
      return (await searchWhole(stages, scenario, { shrink, ...plan })).account;
    } finally {
      for (const trouble of await session.close()) console.error(`warning: ${trouble}`);
    }
  });
  queue = result.catch(() => undefined);
  return result;
}
