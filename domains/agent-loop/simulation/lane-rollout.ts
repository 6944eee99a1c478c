/** The rollout of a lane that keeps the protocol: it runs a long check, and waits for it once. */
import { ROUTES } from "../src/routes.js";
import type { Job } from "./charter.js";
import { REPO } from "./machine.js";
import { RolloutWriter } from "./rollout-writer.js";

const YIELD_MS = 1_140_000;

export function laneRollout({ name, type }: Job): string[] {
  const writer = new RolloutWriter(() => 0);
  const route = ROUTES[type]!;
  writer.laneSession(REPO, `/root/${name}`, type);
  writer.turnStart();
  writer.turnContext(route, route.readOnly ? "read-only" : "workspace-write");
  writer.call("exec", 'text(await tools.exec_command({ cmd: "./long-check" }));')("Script running with cell ID 1\n");
  for (const output of ["Script running with cell ID 1\n", "Script completed\n"]) {
    writer.call("wait", { cell_id: "1", yield_time_ms: YIELD_MS })(output);
  }
  writer.turnEnd("DONE");
  return writer.lines;
}
