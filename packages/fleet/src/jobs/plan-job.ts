import { catalogueJob, planMutants } from "#mutate";
import { type Job, job } from "#project";

/** Lists a catalogue's mutants. Deriving thousands takes long enough to cost a lock, so it is done in the worker. */
export const planJob: Job<string, ReturnType<typeof planMutants>> = job(
  import.meta.url,
  "planJob",
  async (workplace, file) => planMutants(workplace.root, file, await catalogueJob.run(workplace, file)),
);
