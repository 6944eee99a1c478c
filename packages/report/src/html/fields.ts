/** An event's whole values, as the page's inspector shows them. */
import { types } from "node:util";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { bytesOf, type Event, LIMITS, messageOf, type RawHeaders } from "#evidence";
import { printable } from "../printable.js";
import { isOperation, requestOf, responseOf } from "../story/label.js";
import { statementOf } from "../story/sql.js";
import { textOfBytes, wholeText } from "../value/text.js";
import type { Field } from "./page/model.js";

const DECODERS = new Map([
  ["gzip", unzipSync],
  ["deflate", unzipSync],
  ["br", brotliDecompressSync],
]);

export function fieldsOf(event: Event): Field[] {
  const optional = (title: string, value: unknown): Field[] => (value === undefined ? [] : [fieldOf(title, value)]);
  const ambient = optional("Ambient facts", event.ambient);
  if (event.kind === "observation") return [fieldOf("Value", event.value), ...ambient];
  if (event.kind === "fault") return [fieldOf("Struck", event.target), ...optional("Value", event.value), ...ambient];
  if (!isOperation(event)) return [fieldOf("Message", event.message), ...optional("Error", event.error), ...ambient];

  const [request, response] = [requestOf(event), responseOf(event)];
  const { method, url, ...sent } = request ?? {};
  const { status, ...received } = response ?? {};
  const statement = statementOf(event);
  const isAllSaid = typeof (event.input as unknown[])?.[0] === "string" && (event.input as unknown[]).length <= 2;
  const given = optional(event.kind === "call" ? "Arguments" : "Input", event.input);
  return [
    ...(statement ? [{ title: "Statement", text: shown(statement.text) }] : []),
    ...(statement && isAllSaid ? optional("Parameters", statement.parameters) : []),
    ...(request ? messageFields("Request", `${method} ${url}`, sent) : statement && isAllSaid ? [] : given),
    ...(response ? messageFields("Response", String(status), received) : optional("Output", event.output)),
    ...optional("Error", event.error),
    ...ambient,
  ];
}

export function fieldOf(title: string, value: unknown): Field {
  if (typeof value === "string" && value.includes("\n")) return { title: `${title} · text`, text: shown(value) };
  if (!types.isUint8Array(value) && !types.isAnyArrayBuffer(value)) return { title, text: wholeText(value) };
  const bytes = bytesOf(value);
  const text = textOfBytes(bytes);
  return { title, bytes: bytes.toString("base64"), text: text && shown(text) };
}

/** Keeps the line ends of HTTP and Windows readable. */
const shown = (text: string): string => printable(text.replaceAll("\r\n", "␍\n"));

const isHeaders = (value: unknown): value is RawHeaders =>
  Array.isArray(value) && value.every((pair) => typeof pair?.[0] === "string" && typeof pair[1] === "string");

function messageFields(title: string, firstLine: string, { headers, body, ...rest }: Record<string, unknown>): Field[] {
  const pairs = isHeaders(headers) ? headers : [];
  const lines = isHeaders(headers) ? pairs.map(([name, value]) => `${name}: ${value}`) : [wholeText(headers)];
  const coding = pairs
    .find(([name]) => name.toLowerCase() === "content-encoding")?.[1]
    .trim()
    .toLowerCase();
  return [
    { title, text: printable([firstLine, ...lines].join("\n")) },
    ...(rest["decoded"] === true ? [] : decoded(`${title} body, decoded`, body, coding)),
    fieldOf(`${title} body`, body),
    ...(Object.keys(rest).length > 0 ? [fieldOf(`${title}, other fields`, rest)] : []),
  ];
}

function decoded(title: string, body: unknown, coding = ""): Field[] {
  const decode = DECODERS.get(coding);
  if (!decode || !types.isUint8Array(body) || body.length === 0) return [];
  try {
    return [fieldOf(title, decode(body, { maxOutputLength: LIMITS.valueBytes }))];
  } catch (error) {
    return [{ title, text: `⟨cannot be decoded as ${coding}: ${printable(messageOf(error))}⟩` }];
  }
}
