/** Passes a connection's bytes on at once, and says what its requests touch. */
import { Decoder, type WireCall } from "#runner";

interface Ends {
  server: string;
  toServer(bytes: Buffer): void;
  toClient(bytes: Buffer): void;
  endServer(): void;
  endClient(): void;
  reset(): void;
  onCall(call: WireCall): void;
}

export class Connection {
  readonly #decoder = new Decoder();
  readonly #owed: string[] = [];

  constructor(private readonly ends: Ends) {}

  get isIdle(): boolean {
    return this.#owed[0] !== "reply";
  }

  fromClient(bytes: Buffer): void {
    for (const { message } of this.#decoder.fromClient(bytes)) {
      if (message.call) this.ends.onCall(message.call);
      if (message.awaits !== "nothing") this.#owed.push(message.awaits);
    }
    this.ends.toServer(bytes);
  }

  fromServer(bytes: Buffer): void {
    for (const { message } of this.#decoder.fromServer(bytes)) if (message.kind === "reply") this.#owed.shift();
    this.ends.toClient(bytes);
  }

  clientEnded = (): void => this.ends.endServer();
  serverEnded = (): void => this.ends.endClient();
  closed(): void {}
}
