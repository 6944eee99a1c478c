import { catalogue } from "inquest/mutate";
import { repaired, undisturbed } from "./jobs.scenario.js";

export default catalogue({
  scenarios: [repaired, undisturbed],
  mutants: [
    {
      name: "the worker leaves out its token",
      file: "./worker.ts",
      find: "queue.finish(lease.job, lease.token)",
      replace: "queue.finish(lease.job)",
      killedBy: "the result is published once",
    },
    {
      name: "the heartbeat beats once",
      file: "./worker.ts",
      find: "setInterval(",
      replace: "setTimeout(",
      killedBy: "no lease runs out",
    },
    {
      name: "the heartbeat is as slow as the lease",
      file: "./worker.ts",
      find: "LEASE_MS / 3",
      replace: "LEASE_MS",
      killedBy: "no lease runs out",
    },
  ],
});
