/** The control stream of a Codex app-server: JSON-RPC messages, whichever way they travel. */
import { type Fields, fields } from "../json.js";
import type { Sighting } from "../record/format.js";
import { afterNotification, afterStatus, codexSighting, type Thread, UNSEEN } from "./codex-thread.js";
import type { Publisher } from "./publisher.js";

/** Publishes the stream's states until it ends. */
export async function followCodex(messages: AsyncIterable<Fields>, publisher: Publisher): Promise<void> {
  /** The loaded threads, with the one that changed last at the end. */
  const threads = new Map<unknown, Thread>();
  try {
    for await (const { method, params, result } of messages) {
      // `thread/started`, and the answers to `thread/start`, `thread/resume` and `thread/read`, hold a whole thread.
      const whole = fields(fields(method === "thread/started" ? params : result).thread);
      const id = whole.id ?? fields(params).threadId;
      const before = threads.get(id) ?? UNSEEN;
      const after = whole.status
        ? afterStatus(before, fields(whole.status))
        : afterNotification(before, method, fields(params));
      if (!after) continue;
      if (after.state !== before.state) threads.delete(id);
      if (after.state !== "NotLoaded") threads.set(id, after);
      publisher.see(overall([...threads.values()]));
    }
  } finally {
    publisher.lose();
  }
}

/** A thread that waits or works speaks for the seat. Otherwise the latest does, so an abandoned one hides nothing. */
function overall(threads: Thread[]): Sighting | undefined {
  const sightings = threads.map(codexSighting);
  const busy = sightings.find((each) => each?.ask) ?? sightings.findLast((each) => each?.state === "active");
  // A thread with an unknown status may be working or waiting, so another's rest proves nothing of the seat.
  return busy ?? (threads.some(({ state }) => state === "UnknownStatus") ? undefined : sightings.at(-1));
}
