/** Any protocol that is not known: each write is a request. Only sizes are recorded, since bytes may be credentials. */
import type { Request, ServerMessage, WireCall } from "./protocol.js";

const callOf = (name: string, bytes: number): WireCall => ({
  name,
  subject: "",
  access: [{ resource: "tcp:*", writes: true }],
  input: () => [{ bytes }],
});

export const writeOf = (size: number): Request => ({ awaits: "nothing", call: callOf("tcp.write", size) });

export const readOf = (size: number): ServerMessage => ({ kind: "push", call: callOf("tcp.read", size) });
