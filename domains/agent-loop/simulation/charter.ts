/** What the simulated loop is about: its files and its tasks. */
import { REPO } from "./machine.js";

export const LOOP = 7;
export const CHARTER = `${REPO}/codex/charter-2026-10-01-loop${LOOP}.md`;
export const STANDING = `${REPO}/codex/standing.md`;
export const LANES = `codex/loop${LOOP}/LANES.md`;
export const QUESTIONS = `codex/loop${LOOP}/QUESTIONS.md`;
/** Accepted tasks land in batches of this many. */
export const BATCH = 3;

export const closeoutPath = (loop = LOOP): string => `codex/closeout-2026-10-01-loop${loop}.md`;

export function closeoutText(loop: number, sections: Record<string, readonly string[]>): string {
  const body = Object.entries(sections).flatMap(([name, items]) => [
    "",
    `## ${name}`,
    ...items.map((item) => `- ${item}`),
  ]);
  return [`# Closeout: shop loop${loop} · Charter: ${"5e".repeat(32)}`, ...body].join("\n");
}

/** Something for one lane to do. */
export interface Job {
  name: string;
  /** `none` for a scout's wait. */
  task: string;
  type: string;
  instructions: string;
  mayDelegate: boolean;
  worktree?: string;
}

export const scoutName = (batch: number): string => `ci_${batch}`;

export function taskJob(index: number, type: string, mayDelegate: boolean): Job {
  const [name, task] = [`lane_${index + 1}`, `SHOP-${index + 1}`];
  const worktree = `../wt/${name}`;
  return { name, task, type, mayDelegate, worktree, instructions: `Implement ${task} in ${worktree}.` };
}
