import { type Fields, MESSAGE_LIMIT, parseObject } from "./json.js";
import { takeHook } from "./producers/claude.js";
import type { Seat } from "./seat.js";
import { inheritedLaunch } from "./wrapper/environment.js";

/** The longest that a hook waits for its input, and again for the lock. */
export const HOOK_TIMEOUT_MS = 2000;

/** Applies the Claude Code event on standard input to the seat. */
export async function hook(seat: Seat): Promise<void> {
  const event = await readEvent();
  await takeHook(seat, event, await inheritedLaunch(seat.folder, process.env));
}

async function readEvent(): Promise<Fields> {
  const input = process.stdin.setEncoding("utf8");
  let text = "";
  await new Promise<void>((resolve) => {
    // By way of `setImmediate`, so that a process that was starved of time still reads what is waiting for it.
    setTimeout(() => setImmediate(resolve), HOOK_TIMEOUT_MS).unref();
    input.on("end", resolve).on("error", resolve);
    input.on("data", (chunk: string) => {
      if (text.length <= MESSAGE_LIMIT) text += chunk;
    });
  });
  input.destroy();
  if (text.length > MESSAGE_LIMIT) throw new Error("the event on standard input is larger than 64 MiB");
  const event = parseObject(text);
  if (!event) throw new Error("standard input does not hold a JSON object");
  return event;
}
