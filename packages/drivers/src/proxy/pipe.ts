import type { Socket } from "node:net";

/** The state of one direction of a link. */
export interface Weather {
  delay: number;
  dropping: boolean;
  /** Nothing crosses, and nothing is lost. */
  parted: boolean;
}

/** Bytes, or how the sender left. */
type Parcel = Buffer | "end" | "reset";

/** With this much waiting, the sender is made to wait too. */
const WINDOW_BYTES = 2 ** 20;

/** One direction of one connection. It keeps what was sent in order, whatever the weather does meanwhile. */
export class Pipe {
  /** Something was dropped, so nothing later may cross: TCP never delivers a stream with a hole in it. */
  hasLost = false;
  readonly #waiting: { parcel: Parcel; sent: number }[] = [];
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly from: Socket,
    private readonly to: Socket,
    private readonly weather: () => Weather,
  ) {
    from.on("data", (chunk: Buffer) => this.#send(chunk));
    from.on("end", () => this.#send("end"));
    from.on("error", () => this.#send("reset"));
    to.on("drain", () => this.pump());
    to.on("close", () => this.pump());
  }

  /** Delivers what is due. Call it when the weather changes. */
  pump(): void {
    const { delay, parted } = this.weather();
    const { from, to } = this;
    clearTimeout(this.#timer);
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const wait = next.sent + delay - performance.now();
      if (!to.destroyed && (parted || wait > 0)) {
        if (!parted) this.#timer = setTimeout(() => this.pump(), Math.ceil(wait));
        break;
      }
      const { parcel } = this.#waiting.shift()!;
      if (typeof parcel !== "string") this.#bytes -= parcel.length;
      if (parcel === "reset") reset(to);
      else if (parcel === "end") to.end();
      else if (to.writable) to.write(parcel);
    }
    if (this.#bytes > WINDOW_BYTES || to.writableNeedDrain) from.pause();
    else from.resume();
  }

  #send(parcel: Parcel): void {
    if ((this.hasLost ||= this.weather().dropping)) return;
    if (typeof parcel !== "string") this.#bytes += parcel.length;
    this.#waiting.push({ parcel, sent: performance.now() });
    this.pump();
  }
}

/** Ends a socket with an RST. One that is still connecting, or has sent its FIN, cannot send one. */
export function reset(socket: Socket): void {
  if (socket.destroyed || socket.pending || socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}
