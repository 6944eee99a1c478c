export { exchanges, type Http, http, type HttpOptions, type HttpRequestInit } from "./http/http.js";
export type { ServerEvent } from "./http/server-events.js";
export type { FileSystem } from "./files/file-system.js";
export { type Files, files, type FilesOptions } from "./files/files.js";
export { scratch, type ScratchOptions } from "./files/scratch.js";
export type { FileFault } from "./files/volume.js";
export type { Exit } from "./process/life.js";
export { freePort } from "./process/ports.js";
export type { Readiness } from "./process/readiness.js";
export { type Process, spawn, type SpawnOptions } from "./process/spawn.js";
export { type Link, proxy, type ProxyOptions, type ProxyTarget, type TcpProxy } from "./proxy/proxy.js";
export type { Direction } from "./proxy/relay.js";

// The parts from which `#service` is built.
export { Connections } from "./http/connections.js";
export { Exchange } from "./http/exchange.js";
export type { Outgoing, Peer, Watcher } from "./http/recorded-exchange.js";
export { clientOf } from "./http/http.js";
export { Reply } from "./http/reply.js";
export { Sender } from "./http/sender.js";
export { Life } from "./process/life.js";
export { isListening, LOOPBACK } from "./process/ports.js";
export { findProgram, missingProgram } from "./process/program.js";
