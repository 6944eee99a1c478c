/** The control stream of a Codex app-server: JSON-RPC messages, whichever way they travel. */
import { type Fields, fields } from "../json.js";
import type { Sighting } from "../record/format.js";
import { afterNotification, afterStatus, codexSighting, type Thread, UNSEEN } from "./codex-thread.js";
import type { Publisher } from "./publisher.js";

interface Loaded {
  thread: Thread;
  /** Not known until the server has described the thread, which it does not do unasked for a lane. */
  isRoot?: boolean | undefined;
  /** It has asked an asynchronous question since the user's last message. Its status does not show that. */
  asked?: boolean | undefined;
}

/** Whether a thread is a user's conversation, and not a lane or a job of Codex's own, such as making a title. */
export const isRootThread = ({ parentThreadId, source, ephemeral, threadSource }: Fields): boolean =>
  !parentThreadId && !fields(source).subAgent && !(ephemeral && (threadSource ?? "user") !== "user");

/** True for an item that asks an asynchronous question, and false for one that may answer it. */
export function asksUser({ type, questions }: Fields): boolean | undefined {
  if (type === "userMessage") return false;
  return type === "agentMessage" && Array.isArray(questions) && questions.length > 0 ? true : undefined;
}

/** Publishes the stream's states until it ends. */
export async function followCodex(messages: AsyncIterable<Fields>, publisher: Publisher): Promise<void> {
  /** With the one that changed last at the end. */
  const threads = new Map<unknown, Loaded>();
  try {
    for await (const { method, params, result } of messages) {
      // `thread/started`, and the answers to `thread/start`, `thread/resume` and `thread/read`, hold a whole thread.
      const whole = fields(fields(method === "thread/started" ? params : result).thread);
      const id = whole.id ?? fields(params).threadId;
      const before = threads.get(id) ?? { thread: UNSEEN };
      const asked = method === "item/completed" ? asksUser(fields(fields(params).item)) : undefined;
      const changed = whole.status
        ? afterStatus(before.thread, fields(whole.status))
        : afterNotification(before.thread, method, fields(params));
      if (!changed && asked === undefined) continue;
      const thread = changed ?? before.thread;
      const isRoot = whole.id ? isRootThread(whole) : before.isRoot;
      if (thread.state !== before.thread.state) threads.delete(id);
      if (thread.state !== "NotLoaded") threads.set(id, { thread, isRoot, asked: asked ?? before.asked });
      publisher.see(overall([...threads.values()]));
    }
  } finally {
    publisher.lose();
  }
}

function sightingOf({ thread, asked }: Loaded): Sighting | undefined {
  const sighting = codexSighting(thread);
  const shows = asked && sighting && sighting.state !== "ended" && !sighting.ask;
  return shows ? { state: "active", ask: "question", reason: "asyncQuestion" } : sighting;
}

/**
 * Any thread that waits or works speaks for the seat. Otherwise the latest root does, so that an abandoned thread hides
 * nothing and a failed lane ends nothing.
 */
function overall(threads: Loaded[]): Sighting | undefined {
  const sightings = threads.map(sightingOf);
  const busy = sightings.find((each) => each?.ask) ?? sightings.findLast((each) => each?.state === "active");
  // A thread with an unknown status may be working or waiting, so another's rest proves nothing of the seat.
  if (busy || threads.some(({ thread }) => thread.state === "UnknownStatus")) return busy;
  const root = threads.findLast(({ isRoot }) => isRoot) ?? threads.findLast(({ isRoot }) => isRoot === undefined);
  return root && sightingOf(root);
}
