/** Plays requests one after the other, and keeps each state, since a log-in may be slow or allowed only so often. */
import type { HttpResponse } from "#evidence";
import type { Checkpoint, PlainService, StoreAccess } from "#service";
import { changesBetween } from "../compare/changes.js";
import { type Contents, contentsOf } from "../compare/contents.js";
import type { Masks, Sample } from "../compare/masks.js";
import type { Reference, RequestFile } from "../requests/request.js";
import { usesOfPlace } from "./access.js";
import { type Message, messageFor, send, type Sent } from "./message.js";

/** The service after some of the file's requests. */
export interface State {
  checkpoint: Checkpoint;
  contents: Contents;
  sent: Sent[];
  /** What the last request touched. */
  access: StoreAccess[];
  /** Why the last request was not sent, if it was not. */
  missing?: Reference;
  /** The states that follow, by the position of the next request. */
  next: Map<number, State>;
}

/** What a request did once. */
export interface Effect {
  status: number;
  access: StoreAccess[];
  sample: Sample;
}

/** What outlasts one preparation. Its states are void once the service has restarted. */
export interface Memory {
  /** By position: what each request did when the file was first played in order. */
  readonly usual: Map<number, Effect>;
  starts?: number;
  startedAt?: number;
  root?: State;
}

const RESPONSE_MS = 30_000;

export class Player {
  /** The state that the stores are known to be in. */
  #current: State | undefined;

  constructor(
    readonly file: RequestFile,
    readonly service: PlainService,
    private readonly memory: Memory,
  ) {}

  get startedAt(): number {
    return this.memory.startedAt!;
  }

  /** The state that these requests leave, in this order. */
  async after(positions: readonly number[]): Promise<State> {
    const { service, memory } = this;
    const isNew = memory.starts !== service.starts;
    if (isNew) {
      const root = {
        checkpoint: await service.checkpoint(),
        contents: contentsOf(await service.contents()),
        sent: [],
        access: [],
        next: new Map(),
      };
      Object.assign(memory, { starts: service.starts, startedAt: Date.now(), root });
    }
    let state = memory.root!;
    for (const [at, position] of positions.entries()) {
      if (!state.next.has(position)) {
        const next = await this.#step(state, position);
        const status = next.missing ? undefined : next.sent.at(-1)!.response.status;
        if (status !== undefined && at === position && !memory.usual.has(position))
          memory.usual.set(position, {
            status,
            access: next.access,
            sample: this.sampleOf(state.contents, next.contents),
          });
        if (status !== undefined && !isNew && (await this.#isRemembered(position, status))) {
          await service.restart();
          return this.after(positions);
        }
        state.next.set(position, next);
      }
      state = state.next.get(position)!;
    }
    return state;
  }

  async enter(state: State): Promise<void> {
    if (this.#current !== state) await this.service.restore(state.checkpoint);
    this.#current = state;
  }

  /** Sends a message to a replica; they are counted round. */
  async send(message: Message, replica = 0): Promise<{ value: HttpResponse; access: StoreAccess[] }> {
    const { service, file } = this;
    this.#current = undefined;
    const to = service.replicas[replica % service.replicas.length]!;
    return service.touched(() => send(to, message, file.origins, AbortSignal.timeout(RESPONSE_MS)));
  }

  /** What has changed since a state. */
  async changesSince(state: State): Promise<Sample> {
    this.#current = undefined;
    return this.sampleOf(state.contents, await this.#contents(state));
  }

  sampleOf(before: Contents, after: Contents): Sample {
    return { changes: changesBetween(before, after), period: { from: this.startedAt, to: Date.now() } };
  }

  /** What a request did the first time, and what it does when it is sent again on the same stores. */
  async repeat(position: number): Promise<{ cold: Effect; warm: Effect } | undefined> {
    const before = await this.after(upTo(position));
    const [cold, message] = [this.memory.usual.get(position), messageFor(this.file.requests[position]!, before.sent)];
    if (!cold || "missing" in message) return undefined;
    await this.enter(before);
    const { value, access } = await this.send(message);
    return { cold, warm: { status: value.status, access, sample: await this.changesSince(before) } };
  }

  /** Whether an unusual status comes of the service's memory, such as a rate limit, and not of a request left out. */
  async #isRemembered(position: number, status: number): Promise<boolean> {
    const usual = this.memory.usual.get(position)?.status;
    if (usual === undefined || status === usual) return false;
    const before = upTo(position).reduce<State | undefined>((state, each) => state?.next.get(each), this.memory.root);
    const message = before && messageFor(this.file.requests[position]!, before.sent);
    if (!message || "missing" in message) return true;
    await this.enter(before);
    return (await this.send(message)).value.status !== usual;
  }

  async #contents(since: State): Promise<Contents> {
    return contentsOf(await this.service.contents({ written: true }), since.contents);
  }

  async #step(state: State, position: number): Promise<State> {
    const message = messageFor(this.file.requests[position]!, state.sent);
    if ("missing" in message) return { ...state, access: [], missing: message.missing, next: new Map() };
    await this.enter(state);
    const { value: response, access } = await this.send(message);
    const [checkpoint, contents] = [await this.service.checkpoint(), await this.#contents(state)];
    return (this.#current = {
      checkpoint,
      contents,
      sent: [...state.sent, { position, message, response }],
      access,
      next: new Map(),
    });
  }
}

/** Whether a cache now answers for data that these requests change. A race that needs it cold could no longer happen. */
export function isCached(repeats: readonly { cold: Effect; warm: Effect }[], masks: Masks): boolean {
  const facts = repeats.flatMap(({ cold, warm }) => [cold, warm]).flatMap(({ sample }) => masks.factsOf(sample));
  const places = [...new Set(facts.flatMap(({ place, isLog }) => (isLog ? [] : [place])))];
  const reads = ({ access }: Effect): number =>
    places.flatMap((place) => usesOfPlace(access, place)).filter(({ writes }) => !writes).length;
  return repeats.some(({ cold, warm }) => warm.status === cold.status && reads(warm) < reads(cold));
}

/** The positions before this one. */
export const upTo = (end: number): number[] => Array.from({ length: end }, (_, position) => position);
