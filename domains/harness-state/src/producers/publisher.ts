import { pause } from "../pause.js";
import type { Sighting, StoredRecord } from "../record/format.js";
import type { Owner } from "../record/next.js";
import { heartbeat, publish } from "../record/write.js";
import { messageOf, type Seat } from "../seat.js";

/** How often to ask whether a heartbeat is due. Timers stand still while a laptop sleeps, and the clock does not. */
const TICK_MS = 30_000;
const RETRY_MS = 1000;

/**
 * Keeps the record in step with one producer's evidence. No method waits for the disk, so a slow write never holds up
 * a provider; sightings that arrive during a write collapse into the latest.
 */
export class Publisher {
  readonly #seat: Seat;
  readonly #owner: Owner;
  /** Seen and not yet on the record. While there is one, the stored state is out of date and gets no heartbeat. */
  #unwritten: Sighting | undefined;
  #evidence = false;
  #stands: ((record: StoredRecord) => boolean) | undefined;
  #gaps = 0;
  #gapsRecorded = 0;
  #failing = false;
  #closed = false;
  #rest = new AbortController();

  constructor(seat: Seat, owner: Owner) {
    this.#seat = seat;
    this.#owner = owner;
    void this.#run();
  }

  /** The provider is in this state now. `undefined` says that its state cannot be told. */
  see(sighting: Sighting | undefined): void {
    if (!sighting) return this.lose();
    this.#unwritten = sighting;
    this.#evidence = true;
    this.#rest.abort();
  }

  /** The provider is alive, and other processes of the launch write its states. `stands` picks those that this proves. */
  vouch(stands: (record: StoredRecord) => boolean): void {
    this.#stands = stands;
    this.#evidence = true;
  }

  /** The evidence has ended, so the record is left to go stale. */
  lose(): void {
    if (this.#evidence) this.#gaps++;
    this.#evidence = false;
  }

  close(): void {
    this.#closed = true;
    this.#rest.abort();
  }

  async #run(): Promise<void> {
    while (!this.#closed) {
      this.#rest = new AbortController();
      await this.#write();
      await pause(this.#failing && this.#evidence ? RETRY_MS : TICK_MS, this.#rest.signal);
    }
  }

  async #write(): Promise<void> {
    // A retry would stamp a sighting with a time at which nothing vouched for it.
    if (this.#failing && !this.#evidence) this.#unwritten = undefined;
    const sighting = this.#unwritten;
    const gaps = this.#gaps;
    try {
      if (sighting) {
        await publish(this.#seat, this.#owner, sighting, gaps > this.#gapsRecorded);
        // A gap that is still open ends with a later sighting.
        if (this.#evidence) this.#gapsRecorded = gaps;
        if (this.#unwritten === sighting) this.#unwritten = undefined;
      } else if (this.#evidence) await heartbeat(this.#seat, this.#owner, this.#stands);
      this.#failing = false;
    } catch (error) {
      if (!this.#failing) this.#seat.host.warn(`the record cannot be written: ${messageOf(error)}`);
      this.#failing = true;
    }
  }
}
