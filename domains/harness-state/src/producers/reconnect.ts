import { pause } from "../pause.js";

/** Longer than two of OpenCode's own heartbeats, which some versions send 30 s apart. */
export const SILENCE_MS = 75_000;
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 2000;

export interface Connection {
  /** Aborts when the connection is over: on a stop, after too long a silence, or once `follow` has returned. */
  signal: AbortSignal;
  /** Says that the server has sent something. */
  heard(): void;
}

/** Calls `follow` again whenever its connection fails, ends or falls silent, until the signal aborts. */
export async function keepConnected(
  follow: (connection: Connection) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  for (let wait = FIRST_WAIT_MS; !signal.aborted; wait = Math.min(wait * 2, LONGEST_WAIT_MS)) {
    const connection = new AbortController();
    const end = (): void => connection.abort();
    let silence = setTimeout(end, SILENCE_MS);
    const heard = (): void => {
      clearTimeout(silence);
      silence = setTimeout(end, SILENCE_MS);
    };
    signal.addEventListener("abort", end);
    // A server that is starting or has gone is ordinary, and the record's age tells of it.
    await follow({ signal: connection.signal, heard }).catch(() => undefined);
    signal.removeEventListener("abort", end);
    clearTimeout(silence);
    end();
    await pause(wait, signal);
  }
}
