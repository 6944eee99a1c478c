/** pi's extension events, which `pi-extension.ts` sends down a channel as JSON lines. */
import { type Fields, jsonLines } from "../json.js";
import type { Sighting } from "../record/format.js";
import type { Publisher } from "./publisher.js";

/** `agent_end` says nothing: a retry or a queued turn may start there. */
function piSighting(event: Fields): Sighting | undefined {
  if (event.type === "agent_start") return { state: "active" };
  if (event.type === "agent_settled") return { state: "idle" };
  if (event.type === "session_start" && event.idle === true) return { state: "idle" };
  return undefined;
}

/** Publishes the channel's states until it ends. */
export async function followPi(channel: AsyncIterable<string>, publisher: Publisher): Promise<void> {
  try {
    for await (const event of jsonLines(channel)) {
      const sighting = piSighting(event);
      if (sighting) publisher.see(sighting);
    }
  } finally {
    publisher.lose();
  }
}
