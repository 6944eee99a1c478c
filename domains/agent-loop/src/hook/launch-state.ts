import type { RolloutEntry } from "inquest/rollout";
import { type Launch, launchIn } from "../launch.js";

/** What the hook has learnt from a transcript so far. */
export interface Arming {
  /** Whether the transcript is a child's. Its first `session_meta` says; a later one is inherited. */
  child?: boolean;
  launch?: Launch & { at: number };
}

/** What is armed after one more line. Only a new launch changes it. */
export function afterEntry(arming: Arming, entry: RolloutEntry | undefined, cwd: string): Arming {
  if (entry?.kind === "session") return { ...arming, child: arming.child ?? entry.value.child };
  if (entry?.kind !== "operator") return arming;
  const launch = launchIn(entry.value.text, cwd);
  if (!launch) return arming;
  return { ...arming, launch: { ...launch, at: Date.parse(String(entry.line.timestamp)) || 0 } };
}
