/** The few words that stand for an event, in the terminal and on a timeline. */
import { type Action, type Call, type Event, type HttpRequest, type HttpResponse } from "#evidence";
import { duration } from "../html/page/numbers.js";
import { clip, oneLine } from "../printable.js";
import { briefText } from "../value/text.js";
import { onlyReads } from "./access.js";
import { errorCodeOf, fileLabel, fileOperandsOf } from "./files.js";
import { resultLabel, statementLabel, statementOf } from "./sql.js";

/** A statement is both the name and the argument, so it gets this many times a value's room. */
const STATEMENT_ROOM = 1.5;

export type Operation = Action | Call;

export const isOperation = (event: Event): event is Operation => event.kind === "action" || event.kind === "call";

/** The request of an HTTP exchange. A receipt is not trusted to have the shape that `via` promises. */
export function requestOf(event: Operation): HttpRequest | undefined {
  const request = event.kind === "action" && event.via === "http" ? (event.input as HttpRequest | null) : undefined;
  return typeof request?.method === "string" && typeof request.url === "string" ? request : undefined;
}

export function responseOf(event: Operation): HttpResponse | undefined {
  const response = event.output as HttpResponse | null;
  return requestOf(event) && typeof response?.status === "number" ? response : undefined;
}

/** The request of a client that nobody wrapped. */
function socketRequestOf(event: Operation): Pick<HttpRequest, "method" | "url"> | undefined {
  const [request] = event.name === "http.request" && Array.isArray(event.input) ? event.input : [];
  return typeof request?.method === "string" && typeof request.url === "string" ? request : undefined;
}

/** The input that the built-in models take. `write(3)` is easier to scan than `{ f: "write", value: 3 }`. */
function isModelInput(input: unknown): input is { f: string; key?: unknown; value?: unknown } {
  const { f } = (input ?? {}) as { f?: unknown };
  return (
    typeof f === "string" && /^[\w-]{1,40}$/.test(f) && Object.keys(input!).every((key) => /^(f|key|value)$/.test(key))
  );
}

/** What happened, or what was asked for: `store.get("joint")`. Each value gets `room` characters. */
export function labelOf(event: Event, room: number): string {
  const name = oneLine(clip(event.name, 2 * room));
  if (event.kind === "observation") return `${name} = ${briefText(event.value, room)}`;
  if (event.kind === "incident") {
    const message = oneLine(clip(event.message, 2 * room));
    return message.startsWith(`${name}:`) ? message : `${name}: ${message}`;
  }
  if (event.kind === "fault") {
    const size = event.name === "delay" && typeof event.value === "number" && duration(event.value);
    const value = event.value === undefined ? "" : ` ${size || briefText(event.value, room)}`;
    return `fault: ${name}${value}${event.target ? ` on ${oneLine(clip(event.target, room))}` : ""}`;
  }
  const request = requestOf(event) ?? socketRequestOf(event);
  if (request) return oneLine(`${request.method} ${clip(request.url.replace(/^\w+:\/\/[^/]*(?=\/)/, ""), room)}`);
  const statement = statementOf(event);
  if (statement) return statementLabel(name, statement, STATEMENT_ROOM * room);
  const paths = fileOperandsOf(event);
  if (paths) return fileLabel(name, paths, room);
  if (event.input === undefined) return `${name}()`;
  if (event.kind === "action" && isModelInput(event.input)) {
    const { f, key, value } = event.input;
    const operands = [key, value ?? undefined].flatMap((each) => (each === undefined ? [] : briefText(each, room)));
    return `${f === event.name ? "" : `${name} `}${f}(${operands.join(", ")})`;
  }
  const input = briefText(event.input, room);
  return `${name}(${event.kind === "call" && Array.isArray(event.input) ? input.replace(/^\[|\]$/g, "") : input})`;
}

/** How an operation ended: `→ 100`. */
export function outcomeOf(event: Operation, room: number): string {
  const isOnFile = fileOperandsOf(event) !== undefined;
  if (event.outcome === "ok") {
    const response = responseOf(event);
    if (response) return `→ ${response.status}`;
    const { status, body } = (socketRequestOf(event) && (event.output as Partial<HttpResponse> | null)) ?? {};
    if (typeof status === "number") return `→ ${status}${body ? ` ${briefText(body, room)}` : ""}`;
    const rows = statementOf(event) && resultLabel(event.output, room);
    const isDone = event.output === undefined && (isOnFile || !onlyReads(event));
    return `→ ${rows ?? (isDone ? "ok" : briefText(event.output, room))}`;
  }
  const word = event.outcome === "unknown" && event.end === undefined ? "unknown, no reply" : event.outcome;
  if (event.error === undefined) return `→ ${word}`;
  return `→ ${word} (${(isOnFile && errorCodeOf(event.error)) || briefText(event.error, 2 * room)})`;
}
