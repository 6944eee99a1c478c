/** Raft's leader election (Ongaro and Ousterhout, 2014, section 5.2), with no log. */
import { EventEmitter } from "node:events";

export interface Message {
  type: "ask" | "vote" | "heartbeat";
  from: string;
  term: number;
}

export interface Network {
  listen(id: string, receive: (message: Message) => void): void;
  send(to: string, message: Message): Promise<void>;
}

/** What outlives a crash. */
export interface Disk {
  term: number;
  votedFor?: string | undefined;
}

const HEARTBEAT_MS = 50;
const ELECTION_MS = 150;

export class Member extends EventEmitter<{ leader: [term: number]; vote: [] }> {
  #role: "follower" | "candidate" | "leader" = "follower";
  #term: number;
  protected votedFor: string | undefined;
  #votes = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly id: string,
    private readonly peers: string[],
    private readonly network: Network,
    private readonly disk: Disk,
  ) {
    super();
    this.#term = disk.term;
    this.votedFor = disk.votedFor;
    network.listen(id, (message) => this.#receive(message));
    this.#awaitLeader();
  }

  #receive({ type, from, term }: Message): void {
    if (term < this.#term) return;
    if (term > this.#term) {
      this.#remember(term, undefined);
      this.#follow();
    }
    if (type === "heartbeat") this.#follow();
    if (type === "ask" && (this.votedFor ?? from) === from) {
      this.#remember(term, from);
      this.#awaitLeader();
      this.#send([from], "vote");
      this.emit("vote");
    }
    if (type === "vote" && this.#role === "candidate") {
      if (this.#votes.add(from).size > (this.peers.length + 1) / 2) this.#lead();
    }
  }

  #follow(): void {
    this.#role = "follower";
    this.#awaitLeader();
  }

  #awaitLeader(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#campaign(), ELECTION_MS * (1 + Math.random()));
  }

  #campaign(): void {
    this.#role = "candidate";
    this.#remember(this.#term + 1, this.id);
    this.#votes = new Set([this.id]);
    this.#send(this.peers, "ask");
    this.#awaitLeader();
  }

  #lead(): void {
    this.#role = "leader";
    this.emit("leader", this.#term);
    clearTimeout(this.#timer);
    this.#timer = setInterval(() => this.#send(this.peers, "heartbeat"), HEARTBEAT_MS);
  }

  #remember(term: number, votedFor: string | undefined): void {
    this.#term = this.disk.term = term;
    this.votedFor = this.disk.votedFor = votedFor;
  }

  #send(recipients: string[], type: Message["type"]): void {
    for (const to of recipients) void this.network.send(to, { type, from: this.id, term: this.#term });
  }
}

/** The bug: it recovers its term after a crash but not its vote, and so can vote twice in one term. */
export class ForgetfulMember extends Member {
  protected override votedFor: string | undefined = undefined;
}
