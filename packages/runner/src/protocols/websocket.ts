/** WebSocket's frames, from RFC 6455, with the compression of RFC 7692. */
import { constants, inflateRawSync } from "node:zlib";
import type { Parser } from "./framer.js";
import { CHATTER, type Request, type ServerMessage, type WireCall } from "./protocol.js";

const [IS_LAST, IS_COMPRESSED, IS_CONTROL, IS_MASKED] = [0x80, 0x40, 0x08, 0x80];
const TEXT = 1;
const WINDOW = 2 ** 15;
/** The default limit of the package `ws`. */
const LONGEST_MESSAGE = 100 * 2 ** 20;
const BLOCK_END = Buffer.from([0, 0, 0xff, 0xff]);

/** Yields one message for the frames of each of WebSocket's. A control frame between messages is chatter. */
function* messages<M extends object>(name: string, messageOf: (call?: WireCall) => M): Parser<M> {
  let history = Buffer.alloc(0);
  for (let parts: Buffer[] = [], flags = 0; ;) {
    const [first = 0, second = 0] = yield 2;
    const short = second & 0x7f;
    const length = short < 126 ? short : short === 126 ? (yield 2).readUInt16BE() : Number((yield 8).readBigUInt64BE());
    const mask = second & IS_MASKED ? yield 4 : undefined;
    const payload = yield length;
    if (first & IS_CONTROL) {
      if (parts.length === 0) yield messageOf();
      continue;
    }
    if (parts.length === 0) flags = first;
    parts.push(mask ? (payload.map((byte, at) => byte ^ mask[at & 3]!) as Buffer) : payload);
    if (!(first & IS_LAST)) continue;
    let data = Buffer.concat(parts);
    parts = [];
    if (flags & IS_COMPRESSED) {
      const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: LONGEST_MESSAGE };
      data = inflateRawSync(
        Buffer.concat([data, BLOCK_END]),
        history.length ? { ...options, dictionary: history } : options,
      );
      history = Buffer.concat([history, data.subarray(-WINDOW)]).subarray(-WINDOW);
    }
    const isText = (flags & 0x0f) === TEXT;
    const access = [{ resource: "websocket:*", writes: true }];
    yield messageOf({ name, subject: "", access, input: () => [isText ? data.toString() : data] });
  }
}

export const clientFrames = (): Parser<Request> =>
  messages<Request>("websocket.send", (call) => ({ awaits: "nothing", ...(call && { call }) }));

export const serverFrames = (): Parser<ServerMessage> =>
  messages<ServerMessage>("websocket.message", (call) => (call ? { kind: "push", call } : CHATTER));
