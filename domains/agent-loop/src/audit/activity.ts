/** How a run spent its time. These are measures, and no verdict rests on this summary of them. */
import type { Timeline } from "./steps.js";

export interface Activity {
  /** From the first launch to the last step. */
  wallMs: number;
  modelMs: number;
  modelShare: number;
  peakLanes: number;
  meanLanes: number;
  /** Each change in the number of lanes in flight, in milliseconds since the launch. */
  lanesInFlight: { ms: number; line: number; lanes: number }[];
}

const BARS = "▁▂▃▄▅▆▇█";
const COLUMNS = 48;

export function activityOf({ steps, after }: Timeline): Activity | undefined {
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last) return undefined;
  const lanesInFlight = [{ ms: 0, line: first.event.start, lanes: 0 }];
  let [wallMs, laneMs, peakLanes] = [0, 0, 0];
  for (const { event, at, before } of steps) {
    const ms = Math.max(wallMs, event.time - first.event.time);
    laneMs += before.lanes.length * (ms - wallMs);
    wallMs = ms;
    const lanes = (steps[at + 1]?.before ?? after).lanes.length;
    if (lanes !== before.lanes.length) lanesInFlight.push({ ms, line: event.start, lanes });
    peakLanes = Math.max(peakLanes, lanes);
  }
  const [modelShare, meanLanes] = [last.modelMs / wallMs || 0, laneMs / wallMs || 0];
  return { wallMs, modelMs: last.modelMs, modelShare, peakLanes, meanLanes, lanesInFlight };
}

export function describeActivity(activity: Activity): string[] {
  const { wallMs, modelMs, modelShare, peakLanes, meanLanes } = activity;
  const lanes = `at most ${peakLanes}, and ${meanLanes.toFixed(1)} on average`;
  return [
    `The root's model time was ${span(modelMs)} of ${span(wallMs)} wall time (${Math.round(modelShare * 100)}%).`,
    peakLanes === 0 ? "No lane was ever in flight." : `Lanes in flight over time: ${sparkline(activity)} ${lanes}.`,
  ];
}

/** Each column is the most lanes in its part of the run, and a dot is none. */
function sparkline({ wallMs, peakLanes, lanesInFlight }: Activity): string {
  const most = Array.from({ length: COLUMNS }, () => 0);
  const columnOf = (ms: number): number => Math.min(COLUMNS - 1, Math.floor((ms / wallMs) * COLUMNS) || 0);
  lanesInFlight.forEach(({ ms, lanes }, at) => {
    const until = columnOf(lanesInFlight[at + 1]?.ms ?? wallMs);
    for (let column = columnOf(ms); column <= until; column++) most[column] = Math.max(most[column]!, lanes);
  });
  return most.map((lanes) => BARS[Math.ceil((lanes / peakLanes) * BARS.length) - 1] ?? "·").join("");
}

function span(ms: number): string {
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
