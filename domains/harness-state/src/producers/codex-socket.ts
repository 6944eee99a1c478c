/**
 * A second client of a Codex app-server. It subscribes to no root thread, so that it keeps none loaded and is sent no
 * approval. The server then tells it statuses alone, and it asks for the rest of what a subscriber would hear.
 */
import { EventEmitter, on } from "node:events";
import { type Fields, fields } from "../json.js";
import { connect, type Rpc } from "./codex-rpc.js";
import { asksUser, isRootThread } from "./codex.js";
import { type Connection, SILENCE_MS } from "./reconnect.js";

/** How late an asynchronous question may show. */
const POLL_MS = 1000;
/** Items are stored a moment after they happen, so a thread is still polled for this long after it comes to rest. */
const SETTLE_MS = 5000;
/** Most polls find nothing new, and an item can hold a command's whole output. */
const PAGE = { first: 1, later: 50 };

/** The server's messages, beginning with the state of each loaded thread. */
export async function* codexMessages(url: string, connection: Connection): AsyncGenerator<Fields> {
  const queue = new EventEmitter();
  const emit = (message: Fields): void => void queue.emit("message", message);
  const threads = new Map<unknown, PolledThread>();
  const threadOf = (id: unknown): PolledThread =>
    threads.get(id) ?? threads.set(id, new PolledThread(id, emit)).get(id)!;
  let isReady = false;

  const rpc = await connect(url, connection, (message) => {
    // What came before this is covered by the first listing.
    if (!isReady) return;
    emit(message);
    const { threadId, status } = fields(message.params);
    if (message.method !== "thread/status/changed") return;
    if (fields(status).type === "notLoaded") threads.delete(threadId);
    else threadOf(threadId).changed(rpc, status);
  });
  const messages = on(queue, "message", { signal: rpc.signal });
  isReady = true;

  const list = async (): Promise<void> => {
    const { data } = (await rpc.ask("thread/loaded/list", {})) ?? {};
    await Promise.all(listOf(data).map((id) => threadOf(id).read(rpc)));
  };
  void list();
  const timers = [
    // The server says nothing while nothing changes, so it is given a question to answer.
    setInterval(list, SILENCE_MS / 3),
    setInterval(() => threads.forEach((thread) => void thread.poll(rpc)), POLL_MS),
  ];
  try {
    for await (const [message] of messages) yield message as Fields;
  } finally {
    timers.forEach(clearInterval);
  }
}

const listOf = (data: unknown): unknown[] => (Array.isArray(data) ? data : []);

class PolledThread {
  #status: unknown;
  /** Counts changes of status. An answer that one of them overtook is out of date. */
  #changes = 0;
  #changedAt = 0;
  #isRoot: boolean | undefined;
  #newestItem: unknown;
  #isPolling = false;

  constructor(
    private readonly threadId: unknown,
    private readonly emit: (message: Fields) => void,
  ) {}

  changed(rpc: Rpc, status: unknown): void {
    this.#status = status;
    this.#changes++;
    this.#changedAt = Date.now();
    void (this.#isRoot === undefined ? this.read(rpc) : this.poll(rpc));
  }

  async read(rpc: Rpc): Promise<void> {
    const changes = this.#changes;
    const thread = fields((await rpc.ask("thread/read", { threadId: this.threadId }))?.thread);
    if (!thread.status) return;
    if (changes === this.#changes) this.#status = thread.status;
    if (this.#isRoot === undefined) this.#changedAt = Date.now();
    this.#isRoot = isRootThread(thread);
    this.emit({ result: { thread: { ...thread, status: this.#status } } });
    await this.poll(rpc);
  }

  async poll(rpc: Rpc): Promise<void> {
    const isAtRest = fields(this.#status).type !== "active" && Date.now() - this.#changedAt > SETTLE_MS;
    if (!this.#isRoot || isAtRest || this.#isPolling) return;
    this.#isPolling = true;
    await this.#findQuestion(rpc);
    if (fields(this.#status).type === "systemError") await this.#findTurnEnd(rpc);
    this.#isPolling = false;
  }

  /** Reads back through the new items, to the latest that asks or may answer. */
  async #findQuestion(rpc: Rpc): Promise<void> {
    const { threadId } = this;
    const known = this.#newestItem;
    let [cursor, newest]: unknown[] = [];
    do {
      const limit = cursor ? PAGE.later : PAGE.first;
      const page = await rpc.ask("thread/items/list", { threadId, sortDirection: "desc", limit, cursor });
      if (!page) return;
      const items = listOf(page.data).map((entry) => fields(fields(entry).item));
      const item = items.find((each) => each.id === known || asksUser(each) !== undefined);
      if (item && item.id !== known) this.emit({ method: "item/completed", params: { threadId, item } });
      newest ??= items[0]?.id;
      cursor = item ? undefined : page.nextCursor;
    } while (cursor);
    this.#newestItem = newest;
  }

  async #findTurnEnd(rpc: Rpc): Promise<void> {
    const { threadId } = this;
    const changes = this.#changes;
    const [turn] = listOf((await rpc.ask("thread/turns/list", { threadId, limit: 1, itemsView: "notLoaded" }))?.data);
    const isOver = turn !== undefined && fields(turn).status !== "inProgress";
    if (isOver && changes === this.#changes) this.emit({ method: "turn/completed", params: { threadId, turn } });
  }
}
