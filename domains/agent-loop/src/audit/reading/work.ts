/** What a tool call does on the machine, whether it is made directly or from an exec cell. */
import { type Cell, HOLE, readCell, type ToolUse } from "./cell.js";
import { type Command, readCommand } from "./command.js";
import { patchTouches, type Touch } from "./touches.js";

export const WATCHER_YIELD_MS = 1000;
export const INTERRUPT = "\u0003";
export const DISPATCH_TOOLS = [
  "spawn_agent",
  "wait_agent",
  "list_agents",
  "followup_task",
  "send_message",
  "interrupt_agent",
];

export interface Keystrokes {
  /** `undefined` if it is computed. */
  session: string | undefined;
  chars: string;
  yieldMs: number;
  /** It is made in a loop. */
  repeats: boolean;
}

export interface Work {
  /** The command lines that bear on some rule. */
  commands: Command[];
  runsShell: boolean;
  keystrokes: Keystrokes[];
  touches: Touch[];
  /** The dispatch tools that a cell calls. */
  dispatches: string[];
  /** False if a cell cannot be followed. */
  whole: boolean;
  parallel: boolean;
  /** A cell sleeps on a timer for long. */
  sleeps: boolean;
  /** How long it sleeps by any means: `clock.sleep`, a timer or a command. */
  sleepMs: number;
  /** A cell makes use of a `session_id`. */
  usesSessionId: boolean;
}

/** What a call's output says. */
export interface Outcome {
  failed: boolean;
  /** The sandbox or the approval policy would not run it. */
  refused: boolean;
  exited: boolean;
  /** The sessions that it left running. */
  sessions: string[];
  /** The cell has yielded, and `wait` gives the rest of its output. */
  runningCell?: string | undefined;
}

export const LONG_MS = 30_000;
const DEFAULT_POLL_MS = 5000;
const SHELL_TOOLS = new Set(["exec_command", "shell_command", "shell"]);
const REFUSAL = /\b(reject(ed)?|refused|denied|not (allowed|permitted)|blocked by)\b/i;

export const NO_WORK: Work = {
  commands: [],
  runsShell: false,
  keystrokes: [],
  touches: [],
  dispatches: [],
  whole: true,
  parallel: false,
  sleeps: false,
  sleepMs: 0,
  usesSessionId: false,
};
/** Most calls bear on no rule, and share this. */
const PLAIN_SHELL: Work = { ...NO_WORK, runsShell: true };
export const UNREMARKABLE: Outcome = { failed: false, refused: false, exited: true, sessions: [] };

export const fieldsOf = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};

export function workOf(tool: string, input: unknown): Work {
  const source = tool === "exec" && typeof input === "string" ? input : undefined;
  const direct: Cell = {
    uses: [{ tool, args: input, repeats: false }],
    whole: tool !== "exec",
    parallel: false,
    sleepMs: 0,
  };
  const { uses, whole, parallel, sleepMs } = source === undefined ? direct : readCell(source);
  const all = uses.filter((use) => SHELL_TOOLS.has(use.tool)).map(commandOf);
  const work: Work = {
    commands: all.filter(bearsOnARule),
    runsShell: all.length > 0,
    keystrokes: uses.filter((use) => use.tool === "write_stdin").map(keystrokesOf),
    touches: [...all.flatMap(({ touches }) => touches), ...uses.flatMap(patchOf)],
    dispatches: source === undefined ? [] : uses.flatMap(dispatchOf),
    whole: whole && !uses.some((use) => use.tool === HOLE),
    parallel,
    sleeps: sleepMs >= LONG_MS,
    sleepMs: [...uses.map(clockSleepOf), ...all.map((each) => each.sleepMs)].reduce((sum, each) => sum + each, sleepMs),
    usesSessionId: !!source?.includes("session_id"),
  };
  const lists = [work.commands, work.keystrokes, work.touches, work.dispatches];
  if (lists.some((list) => list.length > 0) || !work.whole || work.sleepMs > 0) return work;
  return work.runsShell ? PLAIN_SHELL : NO_WORK;
}

function commandOf({ args }: ToolUse): Command {
  const { cmd, command, workdir, yield_time_ms } = fieldsOf(args);
  const given = cmd ?? command;
  const quoted = (word: unknown): string => `'${String(word).replaceAll("'", String.raw`'\''`)}'`;
  const source = Array.isArray(given) ? given.map(quoted).join(" ") : typeof given === "string" ? given : HOLE;
  const yieldMs = yield_time_ms === undefined || yield_time_ms === null ? undefined : Number(yield_time_ms);
  return readCommand(source, yieldMs, typeof workdir === "string" ? workdir : "");
}

function bearsOnARule(command: Command): boolean {
  const { whole, backgrounds, waits, sleeps, readsCiWithGh, readsUnnamed, worktrees, gate, yieldMs } = command;
  const marked = !whole || !!backgrounds || waits || sleeps || readsCiWithGh || readsUnnamed;
  return marked || worktrees.length > 0 || gate.length > 0 || yieldMs === WATCHER_YIELD_MS;
}

function keystrokesOf({ args, repeats }: ToolUse): Keystrokes {
  const { session_id, chars, yield_time_ms } = fieldsOf(args);
  const session = /^\d+$/.test(String(session_id)) ? String(session_id) : undefined;
  return { session, chars: String(chars ?? ""), yieldMs: Number(yield_time_ms ?? DEFAULT_POLL_MS), repeats };
}

/** A length that is computed counts as the least. */
function clockSleepOf({ tool, args, repeats }: ToolUse): number {
  if (tool !== "sleep" && tool !== "clock__sleep") return 0;
  return repeats ? Infinity : Number(fieldsOf(args)["duration_ms"]) || 1;
}

function patchOf({ tool, args }: ToolUse): Touch[] {
  const patch = typeof args === "string" ? args : fieldsOf(args)["input"];
  return tool === "apply_patch" && typeof patch === "string" ? patchTouches(patch) : [];
}

/** In a cell, a tool in a namespace is `namespace__tool`. */
const dispatchOf = ({ tool }: ToolUse): string[] =>
  tool.startsWith("mcp") ? [] : DISPATCH_TOOLS.filter((name) => tool === name || tool.endsWith(`__${name}`));

/** The cell or session from which a call only fetches more output, as `cell 1` or `session 42`. */
export function resumedBy(tool: string, input: unknown, { keystrokes, runsShell }: Work): string | undefined {
  if (tool === "wait") return `cell ${fieldsOf(input)["cell_id"]}`;
  const poll = keystrokes.length === 1 && !runsShell ? keystrokes[0] : undefined;
  return poll?.chars === "" && poll.session !== undefined ? `session ${poll.session}` : undefined;
}

export function outcomeOf(output: string): Outcome {
  const inCell = output.startsWith("Script ");
  // Outside a cell, what follows `Output:` is the process's own text and says nothing of the call.
  const [header = "", body = ""] = output.split(/^Output:\s*/m, 2);
  const said = inCell ? output : header;
  const codes = [...said.matchAll(/(?:exited with code|exit_code\\?"?\s*[:=]|^Exit code:)\s*(-?\d+)/gm)];
  const named = [...said.matchAll(/session[ _]id\\?["']?\s*[:=]?\s*["']?(\d+)/gi)].map((match) => match[1]!);
  const sessions = named.length === 0 && inCell && /^\d+\s*$/.test(body) ? [body.trim()] : named;
  const error = inCell ? (/^Script error:([^]*)/m.exec(output)?.[1] ?? rejection(body)) : header;
  const refused = REFUSAL.test(error) && (inCell || codes.length + sessions.length === 0);
  const broke = /^(Script failed|fatal: |apply_patch verification failed|Failed to )/m.test(said);
  return {
    failed: refused || broke || codes.some((match) => match[1] !== "0"),
    refused,
    exited: codes.length > 0 || /unknown (process|session)/i.test(said),
    sessions,
    runningCell: /^Script running with cell ID (\S+)/.exec(output)?.[1],
  };
}

/** `Promise.allSettled` reports a refusal without failing the cell. */
const rejection = (body: string): string => /"status"\s*:\s*"rejected"/.exec(body)?.[0] ?? "";
