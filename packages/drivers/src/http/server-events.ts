import { createParser } from "eventsource-parser";
import { header, type RawHeaders } from "#evidence";

/** One server-sent event. */
export interface ServerEvent {
  /** `message` unless the server named another. */
  event: string;
  data: string;
  id: string | undefined;
}

/** For a response that is an event stream: a function that takes its bytes, and tells of each event that they end. */
export function eventReader(
  headers: RawHeaders,
  tell: (event: ServerEvent) => void,
): ((chunk: Buffer) => void) | undefined {
  if (!/^\s*text\/event-stream/i.test(header({ headers }, "content-type") ?? "")) return undefined;
  const decoder = new TextDecoder();
  const parser = createParser({ onEvent: ({ event = "message", data, id }) => tell({ event, data, id }) });
  return (chunk) => parser.feed(decoder.decode(chunk, { stream: true }));
}
