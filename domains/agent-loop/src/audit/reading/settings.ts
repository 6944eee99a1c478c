/** What Codex records of how a thread runs, and of how long a call may block. */
import type { Call, Settings } from "../steps.js";
import { fieldsOf, resumedBy } from "./work.js";

const DEFAULT_WAIT_MS = { wait_agent: 30_000, wait: 10_000 };
const CELL_YIELD = /^[ \t]*\/\/ @exec:.*?"yield_time_ms"\s*:\s*(\d+)/;

const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** From a `turn_context`, or from the item that tells a root of its new lane. Codex leaves a default effort out. */
export function settingsOf(payload: Record<string, unknown>): Settings {
  const { model, effort, reasoning_effort, sandbox_policy } = payload;
  return {
    model: textOf(model),
    effort: textOf(effort ?? reasoning_effort),
    sandbox: textOf(fieldsOf(sandbox_policy)["type"]),
  };
}

/** How long a call that waits has asked to wait. Arguments that do not parse are kept as text, and give `NaN`. */
export function timeoutOf({ tool, work, event: { input } }: Call): number | undefined {
  if (tool === "wait_agent" || tool === "wait") {
    if (typeof input === "string" && input !== "") return NaN;
    return Number(fieldsOf(input)[tool === "wait" ? "yield_time_ms" : "timeout_ms"] ?? DEFAULT_WAIT_MS[tool]);
  }
  const cell = tool === "exec" ? CELL_YIELD.exec(String(input))?.[1] : undefined;
  if (resumedBy(tool, input, work) && !work.keystrokes[0]!.repeats) return work.keystrokes[0]!.yieldMs;
  return cell === undefined ? work.commands.find(({ waits }) => waits)?.yieldMs : Number(cell);
}
