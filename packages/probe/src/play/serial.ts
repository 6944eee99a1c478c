/** Brings the service to the state before a pair, and learns how the pair ends when its requests take turns. */
import type { StoreAccess } from "#service";
import { changesBetween } from "../compare/changes.js";
import type { Contents } from "../compare/contents.js";
import { Masks, type Sample } from "../compare/masks.js";
import type { Comparison, Outcome, SerialOutcome } from "../compare/outcome.js";
import { cookiesSetBy } from "../requests/responses.js";
import { isGuard, readsFirst, readsIn } from "./access.js";
import { credentialsOfChanges, credentialsOfExchanges } from "./credentials.js";
import { type Message, messageFor } from "./message.js";
import type { Pair } from "./pairs.js";
import { isCached, type Player, type State, upTo } from "./player.js";

/** What a pair's runs are compared with. */
interface Measure {
  masks: Masks;
  masked: string[];
  guards: string[];
  serials: SerialOutcome[];
  doubt?: Comparison["doubt"];
}

/** What each run of a pair starts from. */
export type Prepared =
  | { leftOut: string }
  | (Measure & { messages: Message[]; before: Contents; startedAt: number; credentials: string[] });

/** Which of the two are sent, and in which order. */
type Order = (0 | 1)[];
type Played = Sample & Pick<Outcome, "statuses"> & { /** For each request that was sent. */ access: StoreAccess[][] };

/** When the service is restarted while it is measured. Each round is enough for a rate limit. */
type Restarts = "never" | "each round" | "each order";

const TOO_MANY_REQUESTS = 429;
const ORDERS: Order[] = [[0, 1], [1, 0], [0], [1]];
/** The pause between two repetitions. In it a time in whole seconds moves on, and a job that runs each second shows. */
const REPETITION_MS = 1000;

export class PairPreparer {
  /** Set once the service has been seen to keep this pair's doings in memory. A measure then outlasts its restarts. */
  #afterRestarts: Measure | undefined;
  #restarts: Restarts = "never";
  readonly #statePositions: number[];

  constructor(
    private readonly pair: Pair,
    private readonly ignore: readonly string[],
  ) {
    const [first, second] = pair;
    this.#statePositions = upTo(second).filter((position) => position !== first);
  }

  async prepare(player: Player): Promise<Prepared> {
    const leftOut = this.#afterRestarts ? undefined : await this.#dependence(player);
    if (leftOut) return { leftOut };
    let measure = this.#afterRestarts;
    while (!measure) measure = await this.#measure(player);
    if (measure !== this.#afterRestarts && measure.masks.isAcrossRestarts) {
      this.#afterRestarts = measure;
      await player.service.restart();
    }
    player.service.restartEachRun(this.#restarts === "each order");

    const { state, messages } = await this.#start(player);
    const made = changesBetween((await player.after([])).contents, state.contents);
    const credentials = [...credentialsOfExchanges(player.file, state.sent), ...credentialsOfChanges(made)];
    return {
      ...measure,
      messages,
      before: state.contents,
      startedAt: player.startedAt,
      credentials: [...new Set(credentials)],
    };
  }

  async #start(player: Player): Promise<{ state: State; messages: Message[] }> {
    const state = await player.after(this.#statePositions);
    const messages = this.pair.map((position) => {
      const request = player.file.requests[position]!;
      const message = messageFor(request, state.sent);
      if ("missing" in message)
        throw new Error(`${request.name} cannot be sent: no response has ${message.missing.label}`);
      return message;
    });
    await player.enter(state);
    return { state, messages };
  }

  /** Says so if a request up to the second cannot do without the first's response: its cookies, or what follows from it. */
  async #dependence(player: Player): Promise<string | undefined> {
    const [first, second] = this.pair;
    const { requests } = player.file;
    const { sent } = await player.after(upTo(second + 1));
    const usual = (position: number) => sent.find((each) => each.position === position);
    const unsent = this.pair.find((position) => !usual(position));
    if (unsent !== undefined) return `${requests[unsent]!.name} cannot be sent`;
    const carries = ({ headers }: Message, cookie: string): boolean =>
      headers.some(([, value]) => value.includes(cookie));
    // A session's cookie may be sent again with every response.
    const cookies = cookiesSetBy(usual(first)!.response)
      .map((cookie) => cookie.cookieString())
      .filter((cookie) => !carries(usual(first)!.message, cookie));

    for (let position = first + 1; position <= second; position++) {
      const before = usual(position);
      if (!before) continue;
      const state = await player.after(upTo(position + 1).filter((each) => each !== first));
      const status = state.missing ? undefined : state.sent.at(-1)!.response.status;
      const hadCookie = cookies.some((cookie) => carries(before.message, cookie));
      if (status === undefined || (hadCookie && status >= 300 && status !== before.response.status)) {
        return `${requests[position]!.name} needs the response to ${requests[first]!.name}`;
      }
    }
    return undefined;
  }

  /** `undefined` if equal serial runs do not end alike, and more restarts are to be tried. */
  async #measure(player: Player): Promise<Measure | undefined> {
    const restarts = this.#restarts;
    const isLast = restarts === "each order";
    const round = async (): Promise<Played[]> => {
      const isOdd = rounds.length % 2 === 1;
      const all: Played[] = [];
      if (restarts === "each round") await player.service.restart();
      // Backwards, memory does something else to each order, and so shows.
      for (const at of isOdd ? [...ORDERS.keys()].reverse() : ORDERS.keys()) {
        if (isLast) await player.service.restart();
        all[at] = await this.#play(player, ORDERS[at]!, isOdd);
      }
      return all;
    };
    const rounds: Played[][] = [];
    rounds.push(await round());

    // A first time may differ for good reasons, such as a table that is made on first use. So there is a third round.
    for (;;) {
      const { state } = await this.#start(player);
      await player.service.wait(REPETITION_MS);
      const idle = await player.changesSince(state);
      rounds.push(await round());
      const orders = ORDERS.map((_, at) => rounds.slice(-2).map((each) => each[at]!));
      const isWavering = orders.some(([a, b]) => a!.statuses.join() !== b!.statuses.join());
      // A quota that is kept in a store refuses only the later of two requests, and does so every time.
      const isLimited = rounds
        .flat()
        .some(({ statuses }) => statuses.includes(TOO_MANY_REQUESTS) && (isWavering || statuses.includes(null)));
      if (isLimited && !isLast) return void (this.#restarts = restarts === "never" ? "each round" : "each order");
      const requests = rounds.flat().flatMap(({ access }) => access);
      const masks = new Masks(this.ignore, readsIn(requests.flat()), restarts !== "never");
      const unsteady = masks.learn(orders, idle, ({ access }) => readsFirst(access[0]!));
      if (isWavering) unsteady.unshift("the statuses");
      const isSteady =
        unsteady.length === 0 && (isLast || !(masks.hidesCounts || (await this.#isRemembered(player, masks, orders))));
      if (!isSteady && restarts === "never" && rounds.length < 3) continue;
      if (!isSteady && !isLast) return void (this.#restarts = "each order");

      const names = this.pair.map((position) => player.file.requests[position]!.name);
      const serials = orders.map(([, sample], at): SerialOutcome => {
        const order = ORDERS[at]!.map((which) =>
          which === 1 && names[0] === names[1] ? `${names[1]} again` : names[which],
        );
        return {
          order: order.length === 1 ? `${order[0]} alone` : order.join(", then "),
          statuses: sample!.statuses,
          changes: masks.factsOf(sample!),
        };
      });
      const message = `Two equal serial runs differ in ${unsteady.join(", ")}, so there is nothing to compare with. --ignore leaves out a table.`;
      const logs = serials.flatMap(({ changes }) => changes.filter(({ isLog }) => isLog));
      return {
        masks,
        masked: masks.description,
        guards: [...new Set(logs.map(({ place }) => place))].filter((place) => isGuard(requests, place)),
        serials,
        doubt: isSteady ? undefined : { reason: "unsteady", message },
      };
    }
  }

  async #play(player: Player, order: Order, skipsSequences: boolean): Promise<Played> {
    const { state, messages } = await this.#start(player);
    if (skipsSequences) await player.service.skipSequences();
    const statuses: Outcome["statuses"] = [null, null];
    const access: StoreAccess[][] = [];
    for (const which of order) {
      const sent = await player.send(messages[which]!, which);
      statuses[which] = sent.value.status;
      access.push(sent.access);
    }
    return { statuses, access, ...(await player.changesSince(state)) };
  }

  /** Whether one of the two no longer does what it did the first time that it was sent. */
  async #isRemembered(player: Player, masks: Masks, orders: Played[][]): Promise<boolean> {
    const [, second] = this.pair;
    const [before, after] = [
      await player.after(this.#statePositions),
      await player.after([...this.#statePositions, second]),
    ];
    const alone = orders.at(-1)!.at(-1)!;
    const wrote = masks.hasData(player.sampleOf(before.contents, after.contents));
    if (after.sent.at(-1)!.response.status !== alone.statuses[1] || (wrote && !masks.hasData(alone))) return true;
    const repeats = [];
    for (const position of new Set(this.pair)) repeats.push(await player.repeat(position));
    return isCached(
      repeats.filter((each) => each !== undefined),
      masks,
    );
  }
}
