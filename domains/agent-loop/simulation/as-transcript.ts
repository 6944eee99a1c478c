/** Judges a simulated run by the rollout that it wrote: the same reader and the same claims as in an audit. */
import type { Claim, Claims, Event, Run } from "inquest";
import { rolloutRun } from "inquest/judge";

/** The name of the observation that holds one line of the rollout. */
export const LINE = "rollout";

interface Imported {
  run: Run;
  /** For each imported event, the simulated event that it came from. */
  origins: number[];
}

const imports = new WeakMap<Run, Imported>();

const observed = (run: Run, name: string): (Event & { kind: "observation" })[] =>
  run.events.filter((event) => event.kind === "observation").filter((event) => event.name === name);

/** The lines of the rollout that a simulated run wrote. */
export const rolloutOf = (run: Run): string[] => observed(run, LINE).map(({ value }) => String(value));

function importOf(simulated: Run): Imported {
  const lines = observed(simulated, LINE);
  const run = rolloutRun(rolloutOf(simulated));
  const origins = run.events.map(({ start }) => lines[start - 1]!.id);
  for (const event of [...observed(simulated, "file"), ...observed(simulated, "lane")]) {
    origins.push(event.id);
    run.events.push({ ...event, id: run.events.length });
  }
  return { run, origins };
}

function onTranscript(claim: Claim): Claim {
  return {
    predicate: claim.predicate,
    judge(simulated) {
      if (!imports.has(simulated)) imports.set(simulated, importOf(simulated));
      const { run, origins } = imports.get(simulated)!;
      const judgement = claim.judge(run);
      return { ...judgement, cites: judgement.cites.map((id) => origins[id]!) };
    },
  };
}

export const asTranscript = (claims: Claims): Claims =>
  Object.fromEntries(Object.entries(claims).map(([name, claim]) => [name, onTranscript(claim)]));
