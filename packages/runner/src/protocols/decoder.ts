/** Turns one connection's bytes into messages, in the protocol that its first bytes show. */
import { type Framed, Framer } from "./framer.js";
import { http } from "./http.js";
import { mongodb } from "./mongodb.js";
import { mysql } from "./mysql.js";
import { postgres } from "./postgres.js";
import type { Conversation, Protocol, ProtocolName, Request, ServerMessage } from "./protocol.js";
import { redis } from "./redis.js";
import { readOf, writeOf } from "./tcp.js";

const PROTOCOLS = [postgres, redis, mysql, mongodb, http];

type Side = Protocol["opener"];

/** It never throws. From bytes that do not parse on, the protocol is `tcp`, and no earlier request gets its reply. */
export class Decoder {
  protocol: ProtocolName | undefined;
  conversation: Conversation | undefined;
  #framers: { client: Framer<Request>; server: Framer<ServerMessage> } | undefined;
  /** How many of each side's bytes belong to no message yet. */
  readonly #unframed = { client: 0, server: 0 };
  #first: Buffer = Buffer.alloc(0);

  fromClient(chunk: Buffer): Framed<Request>[] {
    return this.#decode("client", chunk, (bytes) => this.#framers!.client.push(bytes), writeOf);
  }

  fromServer(chunk: Buffer): Framed<ServerMessage>[] {
    return this.#decode("server", chunk, (bytes) => this.#framers!.server.push(bytes), readOf);
  }

  #decode<M>(side: Side, chunk: Buffer, frame: (bytes: Buffer) => Framed<M>[], raw: (size: number) => M): Framed<M>[] {
    this.#unframed[side] += chunk.length;
    const bytes = this.protocol ? chunk : this.#recognise(side, chunk);
    const messages = bytes && this.#framers ? frame(bytes) : [];
    for (const { size } of messages) this.#unframed[side] -= size;
    if (this.#framers?.[side].failure) this.giveUp();
    if (this.protocol !== "tcp" || this.#unframed[side] === 0) return messages;
    const size = this.#unframed[side];
    this.#unframed[side] = 0;
    return [...messages, { message: raw(size), size }];
  }

  /** Returns all the bytes so far, once they show a protocol. */
  #recognise(side: Side, chunk: Buffer): Buffer | undefined {
    const first = (this.#first = Buffer.concat([this.#first, chunk]));
    if (first.length === 0) return undefined;
    const candidates = PROTOCOLS.filter(({ opener }) => opener === side && first.length === this.#unframed[side]);
    const protocol = candidates.find((each) => each.recognises(first));
    if (!protocol) {
      if (!candidates.some((each) => each.recognises(first) === undefined)) this.giveUp();
      return undefined;
    }
    this.protocol = protocol.name;
    const { client, server } = (this.conversation = protocol.open());
    this.#framers = { client: new Framer(client), server: new Framer(server) };
    this.#first = Buffer.alloc(0);
    return first;
  }

  /** Takes the protocol to be unknown. The next call for a side gives its bytes so far as one message. */
  giveUp(): void {
    this.protocol = "tcp";
    this.#framers = this.conversation = undefined;
  }
}
