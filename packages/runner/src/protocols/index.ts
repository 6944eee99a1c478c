export { Decoder } from "./decoder.js";
export { readSql } from "./sql.js";
export type { Framed } from "./framer.js";
export type { Access, Blockers, ProtocolName, Question, Request, Result, ServerMessage, WireCall } from "./protocol.js";
