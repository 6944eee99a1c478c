/** pi's extension events, which `pi-extension.ts` sends down a channel as JSON lines. */
import { type Fields, jsonLines } from "../json.js";
import type { Sighting } from "../record/format.js";
import type { Publisher } from "./publisher.js";

/** `agent_end` says nothing: a retry or a queued turn may start there. */
function runSighting(event: Fields): Sighting | undefined {
  if (event.type === "agent_start") return { state: "active" };
  if (event.type === "agent_settled") return { state: "idle" };
  if (event.type === "session_start" && event.idle === true) return { state: "idle" };
  if (event.type === "ui_prompt_end" && typeof event.idle === "boolean") {
    return { state: event.idle ? "idle" : "active" };
  }
  return undefined;
}

/** pi does not say what a prompt is for. A choice that holds up a run is how an extension guards a tool. */
function promptSighting({ kind = "confirm", idle }: Fields): Sighting {
  const guards = idle !== true && (kind === "confirm" || kind === "select");
  return { state: "active", ask: guards ? "permission" : "question", reason: "uiPrompt" };
}

/** Publishes the channel's states until it ends. */
export async function followPi(channel: AsyncIterable<string>, publisher: Publisher): Promise<void> {
  let run: Sighting | undefined;
  /** An open prompt outranks the run, which may start or settle behind it. */
  let prompt: Sighting | undefined;
  try {
    for await (const event of jsonLines(channel)) {
      const sighting = runSighting(event);
      if (event.type === "ui_prompt_start") prompt = promptSighting(event);
      else if (event.type === "ui_prompt_end") prompt = undefined;
      else if (!sighting) continue;
      run = sighting ?? run;
      publisher.see(prompt ?? run);
    }
  } finally {
    publisher.lose();
  }
}
