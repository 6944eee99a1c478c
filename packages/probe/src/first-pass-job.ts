import { BadInput } from "#evidence";
import { job, keepResourcesFor } from "#project";
import { search } from "#runner";
import type { Played } from "./play/first-pass.js";
import { firstPassScenario, type ProbeOptions, requestsOf } from "./scenarios.js";

/** Plays the first pass in a worker, and leaves the service running there for the scenarios of `file`. */
export const firstPassJob = job(
  import.meta.url,
  "firstPassJob",
  async (workplace, { file, options }: { file: string; options: ProbeOptions }) => {
    await keepResourcesFor(workplace, file);
    let played: Played[] | undefined;
    const scenario = firstPassScenario(requestsOf(options), options, (heard) => (played = heard));
    const { tally } = await search(workplace.session, scenario, { seed: 0, strategy: "mix", from: 0, to: 1 });
    if (played) return played;
    const incidents = tally.sample.flatMap(({ events }) =>
      events.flatMap((event) => (event.kind === "incident" ? [event.message] : [])),
    );
    throw new BadInput(incidents[0]?.replace(/^setup threw: /, "") ?? "the first pass did not end");
  },
);
