/** The job that reads a long history for itself, so that its events are never in two processes at once. */
import { isBadInput } from "#evidence";
import { type History, readHistory, type ReadOptions } from "#formats";
import { keepHeapTight } from "./heap.js";
import { type ModelSettings, underConventions } from "./histories-model.js";
import { type ClaimsSource, type Judged, judgeJob } from "./scenario-jobs.js";
import { job } from "./worker/job.js";

export interface HistoryArgument {
  source: ClaimsSource;
  path: string;
  options: ReadOptions;
  settings: ModelSettings;
}

/** It gives the file's digest too. Of a file that cannot be read it says nothing: the supervisor's own reading will. */
export const historyJob = job(
  import.meta.url,
  "historyJob",
  async (workplace, given: HistoryArgument): Promise<(Judged & { digest: string }) | undefined> => {
    keepHeapTight();
    let history: History;
    try {
      history = readHistory(given.path, given.options);
    } catch (error) {
      if (isBadInput(error)) return undefined;
      throw error;
    }
    const runs = [underConventions(history.run, given.settings)];
    return { ...(await judgeJob.run(workplace, { source: given.source, runs })), digest: history.digest };
  },
);
